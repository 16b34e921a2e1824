"""Tells work that is not written yet, which no edit may write, from work with a slip."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Collection, Mapping

from grader.loading.outline import called_name
from grader.loading.progress import essence, progress
from grader.repair.code import Line, ParsedCode, Routine, own_parts, variable_of
from grader.repair.edits import Texts
from grader.results import Outcome, Raised


class Unwritten:
    def __init__(self, starter: Texts, reference: ParsedCode, names: Collection[str]) -> None:
        """`names` are those that the assignment asks for."""
        self.names = frozenset(names)
        self._methods = {(r.owner.name, r.name) for r in reference.routines if r.owner}
        functions = [
            r for r in ParsedCode.of(starter).routines if isinstance(r.node, ast.FunctionDef)
        ]
        blanks = [r for r in functions if _gives_up(r) or not progress(r.node)]
        self._to_write = {r.name for r in blanks if r.name != "__init__"} if starter else None
        self._starters = {each.name for each in functions}
        self._whole = [essence(each.node) for each in functions]
        self._given = [essence(each.node) for each in blanks]

    def _is_asked(self, routine: Routine) -> bool:
        """With no starter, any function may be one that the student had to write."""
        if not isinstance(routine.node, ast.FunctionDef) or routine.name == "__init__":
            return False
        return self._to_write is None or routine.name in self._to_write

    def is_blank(self, routine: Routine) -> bool:
        """It computes nothing, or is as the starter has it. It gets no edit at all."""
        if not routine.name:
            return getattr(routine.node.value, "value", 0) in (None, ...)
        if not self._is_asked(routine):
            return isinstance(routine.node, ast.FunctionDef) and all(
                isinstance(each, ast.Pass | ast.Raise) for each in routine.statements
            )
        node = copy.copy(routine.node)
        node.body = node.body[:-1] if _gives_up(routine) else node.body
        return not progress(node) or essence(routine.node) in self._given

    def is_begun(self, routine: Routine) -> bool:
        """It is something that the student had to write, and they have written some of it."""
        asked = self._is_asked(routine) or not self.names.isdisjoint(
            [routine.name, *routine.stores]
        )
        given = isinstance(routine.node, ast.FunctionDef) and essence(routine.node) in self._whole
        return (asked or self._is_new(routine)) and not given and not self.is_blank(routine)

    def _is_new(self, routine: Routine) -> bool:
        """A method under a name of the student's own."""
        return bool(routine.owner and routine.name and routine.name not in self._starters)

    def others(
        self,
        code: ParsedCode,
        outcomes: Mapping[str, Outcome],
        lines: Mapping[str, Collection[Line]],
    ) -> list[str]:
        """The checks that do not pass, but for those that unwritten code explains."""
        unfinished = (r for r in code.routines if r.name and self.is_unfinished(r))
        blank = {(each.script.file, line) for each in unfinished for line in each.lines}
        excused: set[str] = set()
        for name, outcome in outcomes.items():
            if outcome.waits_for:
                is_excused = excused.issuperset(outcome.waits_for)
            else:
                is_excused = self._is_absence(outcome.raised) or not blank.isdisjoint(
                    lines.get(name, ())
                )
            if is_excused:
                excused.add(name)
        return [n for n, o in outcomes.items() if o.status != "passed" and n not in excused]

    def _is_absence(self, error: Raised | None) -> bool:
        """The error only says that something that was asked for is not there."""
        if error is None:
            return False
        quoted = tuple(re.findall(r"'(\w+)'", error.text))
        return (
            error.type == "NotImplementedError"
            or (error.type == "NameError" and not self.names.isdisjoint(quoted))
            or (error.type == "AttributeError" and quoted in self._methods)
        )

    def is_unfinished(self, routine: Routine) -> bool:
        return self.gap_in(routine) is not None

    def gap_in(self, routine: Routine) -> ast.stmt | None:
        """The statement that stands for missing work: the last of a blank, or a placeholder.

        A placeholder, such as `x = 0`, is all that sets a variable which is then used.
        """
        is_blank = self.is_blank(routine)
        if not self._is_asked(routine):
            return routine.node if is_blank else None
        stores = (n for n in routine.nodes if isinstance(getattr(n, "ctx", None), ast.Store))
        times = Counter(map(variable_of, stores))
        comparisons = (node for node in routine.nodes if isinstance(node, ast.Compare))
        times.update(variable_of(n) for each in comparisons for n in ast.walk(each))  # a threshold
        placeholders = (
            statement
            for statement in routine.node.body
            if isinstance(statement, ast.Assign)
            and isinstance(statement.value, ast.Constant)
            and (statement.value.value is ... or repr(statement.value.value) in ("0", "None"))
            and times[name := variable_of(own_parts(statement)[0])] == 1
            and (is_blank or routine.reads[name] > 0)
        )
        last = routine.statements[-1] if routine.statements else routine.node
        return next(placeholders, last if is_blank else None)

    def gaps(self, code: ParsedCode) -> list[tuple[Routine, ast.stmt]]:
        """Those in the functions that the assignment asks for, unless a later copy is written."""
        latest = {(r.owner and r.owner.name, r.name): r for r in code.routines if self._is_asked(r)}
        asked = (r for key, r in latest.items() if key in self._methods or r.name in self.names)
        return [(routine, gap) for routine in asked if (gap := self.gap_in(routine))]


def _gives_up(routine: Routine) -> bool:
    last = routine.node.body[-1]
    return isinstance(last, ast.Raise) and called_name(last.exc or last) == "NotImplementedError"
