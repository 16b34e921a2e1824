"""Work that is not written, or only half: the search for slips must give it nothing."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.assignment import Assignment
from grader.assignment.cells import Place, cells_of, label_of, with_cells
from grader.assignment.starter import Function, parse, regions
from grader.authoring.subjects import Subject
from grader.pipeline.catalogue import reference_code
from grader.results import Result, Rubric, Slip
from grader.scoring.points import check_scores
from grader.scoring.slips import mending_of

MOST_HALVED = 8
"""The longest functions are tried half written. Each may take a whole search."""


class Solution(NamedTuple):
    """The statements of one function that students are to write."""

    place: Place
    function: str
    statements: list[ast.stmt]


def unfinished(assignment: Assignment, parts: frozenset[str]) -> Iterator[Subject]:
    """The starter, a skeleton of placeholders, and the reference with one function cut short."""
    if not assignment.settings.code.repair:
        return
    parts -= assignment.settings.requirements.keys()
    code = reference_code(assignment)
    cells = cells_of(code)
    solutions = list(_solutions(cells))
    yield Subject("the starter", assignment.starter, parts, repair=True)
    skeleton = dict(cells)
    for each in reversed(solutions):
        skeleton[each.place] = _rewritten(
            skeleton[each.place], each.statements, _placeholders(each)
        )
    if solutions:
        yield Subject("the skeleton", with_cells(code, skeleton), parts, repair=True)
    for each in sorted(solutions, key=lambda each: -len(each.statements))[:MOST_HALVED]:
        half = len(each.statements) // 2
        if len(each.statements) - half > 1:  # one statement that is missing may well be a slip
            text = _rewritten(cells[each.place], each.statements[half:], [])
            name = f"a half-written {each.function} in {label_of(each.place)}"
            yield Subject(name, with_cells(code, {each.place: text}), parts, repair=True)


def gains(rubric: Rubric, result: Result) -> Iterator[str]:
    checks = check_scores(rubric, result)
    mending = mending_of(rubric, result, checks)
    # Where the cut took `self.z = z` away, what is left has done that work, but for a `self.`.
    if any(each.slip.change == "self" for each in mending.slips):
        return
    if mending.charged:
        points = sum(mending.checks[name].score - check.score for name, check in checks.items())
        points -= sum(mending.charged.values())
        edits = " and ".join(_edit_in(each.slip) for each in mending.slips)
        yield (
            f"gains {points:.3g} points from repair, {edits}. "
            "Add a check that this fails, or raise the prices in [slips]."
        )


def _edit_in(slip: Slip) -> str:
    before = {line.text for line in slip.lines}
    new = next((line.text.strip() for line in slip.mended if line.text not in before), "")
    return f"with `{new}` at line {slip.line}" if new else f"by a change at line {slip.line}"


def _solutions(cells: dict[Place, str]) -> Iterator[Solution]:
    """In the order of the files."""
    for place, text in cells.items():
        marked = regions(text, label_of(place))
        nodes = ast.walk(parse(text, label_of(place))) if marked else ()
        functions = sorted((n for n in nodes if isinstance(n, Function)), key=lambda n: n.lineno)
        for region in marked:
            for function in functions:
                inside = [each for each in function.body if each.lineno in region]
                if inside and function.lineno < region.start:
                    yield Solution(place, function.name, inside)


def _placeholders(solution: Solution) -> list[str]:
    """Each variable set to 0, as lab sheets do."""
    lines = []
    for statement in solution.statements:
        match statement:
            case ast.Assign([ast.Name() | ast.Attribute() as target]):
                lines.append(f"{ast.unparse(target)} = 0")
            case ast.Return(value):
                lines.append(f"return {value.id if isinstance(value, ast.Name) else 0}")
    return lines or ["pass"]


def _rewritten(text: str, statements: list[ast.stmt], new: list[str]) -> str:
    lines, margin = text.split("\n"), " " * statements[0].col_offset
    lines[statements[0].lineno - 1 : statements[-1].end_lineno] = [margin + line for line in new]
    return "\n".join(lines)
