"""Slips of a whole statement: one too many, one out of place, or its result lost."""

import ast
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from grader.loading.outline import called_name
from grader.repair.code import Routine, is_docstring, own_parts, variable_of
from grader.repair.edits import CodeEdit, Splice
from grader.repair.typos import shifted

FARTHEST_MOVE = 6
COMPOUND = (ast.For, ast.While, ast.If)


def statement_edits(routine: Routine, statement: Any, asked: Sequence[str]) -> Iterator[CodeEdit]:
    """`asked` are the attributes that the same function of the reference sets."""
    block = block_of(routine, statement)
    if not block or not _has_its_lines(routine, statement):
        return
    whole = routine.script.span(statement)
    # What follows a plain `return` is dead code, which no edit may bring to life.
    shields = isinstance(statement, ast.Return) and statement is not block[-1]
    if not hasattr(statement, "body") and not (shields and block is routine.node.body):
        is_leftover = isinstance(statement, ast.Raise) or isinstance(
            getattr(statement, "value", None), ast.Constant
        )
        yield routine.edit(
            Splice(*whole, "pass"), "statement", 2 - 1.5 * is_leftover, twin="dropped"
        )
    if not shields:
        yield from _moves(routine, statement, block)
        yield from _levels(routine, statement, block)
        yield from _across_a_loop(routine, statement, block)
    yield from _results(routine, statement, block, asked)
    yield from _unguarded(routine, statement)
    yield from _by_element(routine, statement, block)
    if isinstance(statement, ast.If) and statement.orelse:
        # What was meant for all branches may have slid into the last, which this check never ran.
        last = statement.orelse[-1]
        last = last.body[-1] if isinstance(last, ast.If) and not last.orelse else last
        yield from _levels(routine, last, block_of(routine, last))
    if isinstance(statement, ast.While) and statement is not block[-1]:
        # So may what would end a loop, from just after it, where the check never came.
        after, tested = (
            block[block.index(statement) + 1],
            map(variable_of, ast.walk(statement.test)),
        )
        if (
            isinstance(after, ast.AugAssign | ast.Assign)
            and variable_of(own_parts(after)[0]) in tested
        ):
            yield from (e._replace(rarity=e.rarity - 2) for e in _levels(routine, after, block))
    loop = routine.parents[statement]
    if isinstance(loop, ast.While) and statement is block[-1]:  # its counter never moves
        names = (node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name))
        for name, sign in product(dict.fromkeys(n for n in names if n in routine.stores), "+-"):
            step = added_after(routine, statement, f"{name} {sign}= 1", "counter", 0)
            yield step._replace(marks=(routine.script.span(loop.test),))


def block_of(routine: Routine, statement: Any) -> list[Any]:
    parent = routine.parents.get(statement)
    blocks = (getattr(parent, name, None) for name in ("body", "orelse", "finalbody"))
    return next((b for b in blocks if isinstance(b, list) and statement in b), [])


def _has_its_lines(routine: Routine, statement: Any) -> bool:
    return not routine.script.lines[statement.lineno - 1][: statement.col_offset].strip()


def _lines(routine: Routine, statement: Any) -> tuple[int, int]:
    return routine.script.at(statement.lineno), routine.script.line_end(statement.end_lineno)


def added_after(
    routine: Routine, statement: Any, text: str, change: str, rarity: float
) -> CodeEdit:
    """A new statement. The one before it is pointed at."""
    end = routine.script.line_end(statement.end_lineno)
    splice = Splice(end, end, "\n" + " " * statement.col_offset + text)
    last = routine.script.lines[statement.end_lineno - 1]
    marks = ((end - len(last.lstrip()), end),)
    return routine.edit(splice, change, rarity, marks=marks)


def _moves(routine: Routine, statement: Any, block: list[Any]) -> Iterator[CodeEdit]:
    script, index = routine.script, block.index(statement)
    start, end = _lines(routine, statement)
    text, marks = script.text[start:end], (script.span(statement),)
    places = range(max(index - FARTHEST_MOVE, 0), min(index + FARTHEST_MOVE + 1, len(block)))
    if any(isinstance(each, ast.Return) for each in block[:index]):
        # Of dead code, only a last store that was written just after `return` may move.
        is_late = statement is block[-1] and _stores_attribute(statement)
        places = range(index - is_late, index)
    for place in () if hasattr(statement, "body") else places:
        if place == index or is_docstring(block[place]):
            continue
        first, last = _lines(routine, block[place])
        rarity = 1.5 + abs(place - index) / 5
        if place > index:
            moved = (Splice(start - 1, end, ""), Splice(last, last, "\n" + text))
            yield routine.edit(moved, "place", rarity + 0.3, marks=marks)
            continue
        moved = (Splice(start - 1, end, ""), Splice(first, first, text + "\n"))
        yield routine.edit(moved, "place", rarity, marks=marks)
        value = statement.value if isinstance(statement, ast.Return) else None
        if value and not variable_of(value):  # it may be computed too late
            early = f"{' ' * statement.col_offset}result = {routine.text(value)}\n"
            moved = (Splice(*script.span(value), "result"), Splice(first, first, early))
            yield routine.edit(moved, "place", rarity - 0.3, marks=marks)


def _across_a_loop(routine: Routine, statement: Any, block: list[Any]) -> Iterator[CodeEdit]:
    """What is done at each turn and was meant once, before the loop; or the reverse."""
    script, parent = routine.script, routine.parents[statement]
    start, end = _lines(routine, statement)
    if statement.lineno != statement.end_lineno or isinstance(statement, ast.Return):
        return
    is_in_loop = isinstance(parent, ast.For | ast.While) and len(block) > 1
    before: list[Any] = [parent] if is_in_loop else []
    later = block[block.index(statement) + 1 :][:2]
    before += [each.body[0] for each in later if isinstance(each, ast.For | ast.While)]
    for other in (each for each in before if _has_its_lines(routine, each)):
        at, text = script.at(other.lineno), " " * other.col_offset + routine.text(statement)
        moved = (Splice(start - 1, end, ""), Splice(at, at, text + "\n"))
        yield routine.edit(moved, "place", 1.9, marks=(script.span(statement),))


def _unguarded(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    """A value that is kept only the first time, and was meant to be kept each time."""
    match statement:
        case ast.If(test, [ast.Assign([target]) as only], []) if name := variable_of(target):
            if name.rpartition(".")[2] in routine.text(test):
                splice = Splice(*routine.script.span(statement), routine.text(only))
                yield routine.edit(splice, "extra", 1.5, marks=(routine.script.span(test),))


def _stores_attribute(statement: Any) -> bool:
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return isinstance(targets[0], ast.Attribute)


def _levels(routine: Routine, statement: Any, block: list[Any]) -> Iterator[CodeEdit]:
    """Into the loop or branch before it, or out of the one that it ends, with those that follow."""
    script, index, parent = routine.script, block.index(statement), routine.parents[statement]
    marks = ((script.span(statement)[0], script.line_end(statement.lineno)),)
    before = block[index - 1] if index else None
    if isinstance(before, COMPOUND):
        inner = (before.orelse or before.body)[-1]
        for rank, last in enumerate(block[index : index + FARTHEST_MOVE]):
            lines = range(statement.lineno, last.end_lineno + 1)
            if splices := shifted(script, lines, inner.col_offset - statement.col_offset):
                yield routine.edit(splices, "level", 1.5 + rank / 5, "typing", marks=marks)
    if index and isinstance(parent, COMPOUND) and block[-1].end_lineno == parent.end_lineno:
        lines = range(statement.lineno, block[-1].end_lineno + 1)
        if splices := shifted(script, lines, parent.col_offset - statement.col_offset):
            yield routine.edit(
                splices,
                "level",
                0.3 if isinstance(statement, ast.Return) else 1.3 + len(block[index + 1 :]) / 5,
                "typing",
                marks=marks,
            )


def _results(
    routine: Routine, statement: Any, block: list[Any], asked: Sequence[str]
) -> Iterator[CodeEdit]:
    """A value that is computed, and then neither returned nor kept."""
    script, code = routine.script, routine.code
    start, whole = script.span(statement)[0], (script.span(statement),)
    variables = routine.variables(statement)
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
            if statement is block[-1]:
                yield routine.edit(Splice(*whole[0], f"return {routine.text(shown)}"), "return", 2)
        case ast.Expr(value) if not _gives_nothing(routine, called_name(value)):
            yield routine.edit(Splice(start, start, "return "), "return", 1.5, marks=whole)
            used = {variable_of(node) for node in ast.walk(value)}
            for name, rarity in variables.items():
                rarity = 0.2 if name in used else 3 + rarity
                yield routine.edit(
                    Splice(start, start, f"{name} = "), "result", rarity, marks=whole
                )
            yield from _reversed_in_place(routine, statement, block)
        case ast.Assign([ast.Tuple([*others, ast.Name(name)])], ast.Call(args=[given, *_])):
            is_alone = all(variable_of(each) in ("_", *routine.unused) for each in others)
            for callee in routine.callees:  # it wanted one of the values, and nothing else done
                new = f"{name} = {callee}({routine.text(given)})"
                yield routine.edit(Splice(*whole[0], new), "call", 0 if is_alone else 2)
        case ast.Return(None):
            for name, rarity in variables.items():
                yield routine.edit(Splice(*whole[0], f"return {name}"), "return", 1.5 + rarity)
    stored = [variable_of(each) for each in own_parts(statement)[:1]]
    ends = statement is block[-1] and not isinstance(statement, ast.Return | ast.Raise)
    if ends and block is routine.node.body and routine.name != "__init__":
        last = {name: -1.5 for name in stored if name and isinstance(statement, ast.Assign)}
        latest = (
            dict.fromkeys(routine.stores, 0.0) | variables | dict.fromkeys(routine.unused, -1.5)
        )
        for name, rarity in (latest | last).items():
            yield added_after(routine, statement, f"return {name}", "new", 2.2 + rarity)
            yield added_after(routine, statement, f"return {name}.T", "new", 3.2 + rarity)
        if routine.owner:
            yield added_after(routine, statement, "return self", "new", 2.2)
        if len(routine.stores) > 1:
            for first, second in zip(routine.stores, list(routine.stores)[1:], strict=False):
                rare = 0.5 if {first, second} <= {*routine.unused} else 3.5
                yield added_after(routine, statement, f"return {first}, {second}", "new", rare)
                yield added_after(routine, statement, f"return {second}, {first}", "new", rare)
    elif ends and isinstance(statement, ast.Assign) and stored[0] in routine.unused:
        yield added_after(routine, statement, f"return {stored[0]}", "new", 2)
    if not routine.owner:
        return
    set_on = {name.id: name.lineno for name in routine.stored_names}
    fresh = [name for name, line in set_on.items() if line == statement.lineno]
    opens = statement is routine.statements[0]
    fresh += [name for name in routine.parameters[1:] if opens and name not in fresh]
    own = {variable_of(n) for n in routine.nodes if isinstance(getattr(n, "ctx", 0), ast.Store)}
    for attribute in dict.fromkeys([*code.awaited(routine.owner), *asked]):
        if f"self.{attribute}" in own:
            continue
        for name in fresh:
            rarity = 1.5 if name.lower() in attribute.lower() else 2.5
            yield added_after(routine, statement, f"self.{attribute} = {name}", "new", rarity)
        if opens and routine.name == "__init__":
            edit = added_after(routine, statement, f"self.{attribute} = []", "new", 2)
            # The slip is then the list that the class declares, which all its objects share.
            shared = (r for r in code.routines if r.owner is routine.owner and not r.name)
            marks = tuple(script.span(r.node) for r in shared if attribute in r.stores)
            yield edit._replace(marks=marks or edit.marks)
    for name in (each for each in fresh if each in routine.unused):
        for attribute in routine.attributes:
            yield added_after(routine, statement, f"self.{attribute}.append({name})", "new", 3)


def _gives_nothing(routine: Routine, called: str) -> bool:
    """Whether a function of this name returns no value that could have been lost."""
    own = [other for other in routine.code.routines if called and other.name == called]
    returns = (node for other in own for node in other.nodes if isinstance(node, ast.Return))
    return called in ("append", "extend") or (bool(own) and not any(each.value for each in returns))


def _by_element(routine: Routine, statement: Any, block: list[Any]) -> Iterator[CodeEdit]:
    """An `if` that chooses between two values, where it is given a whole array."""
    if not isinstance(statement, ast.If):
        return
    match [*statement.body, *(statement.orelse or block[block.index(statement) + 1 :][:1])]:
        case [ast.Return(ast.expr() as one), ast.Return(ast.expr() as other) as last]:
            choice = ", ".join(map(routine.text, (statement.test, one, other)))
            start, end = routine.script.span(statement)[0], routine.script.span(last)[1]
            splice = Splice(start, end, f"return np.where({choice})")
            yield routine.edit(splice, "call", 1.5, marks=(routine.script.span(statement.test),))


def _reversed_in_place(routine: Routine, statement: Any, block: list[Any]) -> Iterator[CodeEdit]:
    """`items.reverse()` before a loop, which stays reversed for the next call."""
    if called_name(statement.value) != "reverse":
        return
    for loop in block[block.index(statement) + 1 :]:
        if isinstance(loop, ast.For):
            turned = routine.replacing(loop.iter, f"reversed({routine.text(loop.iter)})")
            yield routine.edit((Splice(*routine.script.span(statement), "pass"), turned), "call", 1)
