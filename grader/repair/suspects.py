"""Says how rare it would be for the slip to be on each line that a failed check ran."""

import ast
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.judge.checks import Check
from grader.repair.code import Line, Routine, own_lines, own_parts, variable_of
from grader.repair.oracle import ENDLESS
from grader.repair.versions import EditedCode
from grader.results import Raised

Rarities = dict[Line, float]
WORKS_OFTEN = 5
"""A line that raises, and works in this many checks, was more likely given something wrong."""


@dataclass
class Suspects:
    version: EditedCode
    checks: Mapping[str, Check]
    asked: Collection[str]
    """The names that the assignment asks for."""
    hints: Collection[str]
    """The functions in which the diagnosed mistakes are usually made."""

    def of(self, target: str, earlier: Sequence[str]) -> Rarities:
        """`earlier` are the checks whose lines have had their turn."""
        survey = self.version.survey
        found = self._by_coverage(target, earlier)
        ran = self.version.code.routines_on(survey.lines[target])
        self._add_tables(found, ran)
        hinted = [each for each in ran if each.name in self.hints]
        helpers = {name.removeprefix("self.") for routine in hinted for name in routine.reads}
        for routine in (each for each in ran if each in hinted or each.name in helpers):
            for line in found.keys() & _lines_of(routine):
                found[line] -= 1
        if raised := survey.outcomes[target].raised:
            for line, bonus in dict(self._around(raised)).items():
                if line in found:  # a line that feeds an error is suspect, however well it is known
                    found[line] = min(found[line], 2.5 if bonus > 1 else math.inf) - bonus
        return found

    @property
    def _witnesses(self) -> list[str]:
        """The passed checks that speak for their lines. A slow one runs many, and looks at few."""
        survey, checks = self.version.survey, self.checks
        passed = (name for name in survey.outcomes if survey.passes(name))
        return [name for name in passed if checks[name].info.points and not checks[name].cpu]

    def _by_coverage(self, target: str, earlier: Sequence[str]) -> Rarities:
        """Lines that only failing checks run come first."""
        lines, checks, passed = self.version.survey.lines, self.checks, self._witnesses
        failed = [name for name in self.version.failing if lines[name]]
        troubled = {checks[name].info.part for name in failed}
        sound = {
            n for name in passed if checks[name].info.part not in troubled for n in lines[name]
        }
        tried = {line for name in earlier for line in lines[name]}
        found = {}
        for line in lines[target]:
            passing = sum(line in lines[name] for name in passed)
            absent = sum(line not in lines[name] for name in failed) / len(failed)
            found[line] = 0.5 * math.log2(1 + passing) + absent + 1.5 * (line in sound)
            found[line] += line in tried
        return found

    def _add_tables(self, found: Rarities, ran: Sequence[Routine]) -> None:
        """A table or a constant is computed once, by whichever check needs it first."""
        read = {name.rpartition(".")[2] for routine in ran for name in routine.reads}
        most = max(found.values(), default=0.0)
        for routine in (each for each in self.version.code.routines if not each.name):
            if not read.isdisjoint(routine.stores):
                found[routine.script.file, routine.lines[0]] = min(most + 1, 2)
            elif routine.stores.keys().isdisjoint(self.asked) and not routine.has_lambda:
                for line in _lines_of(routine):
                    found.pop(line, None)

    def _around(self, raised: Raised) -> Iterator[tuple[Line, float]]:
        """How much likelier an error makes each line. A later figure replaces an earlier one."""
        place, code = (raised.file, raised.line), self.version.code
        routines = code.routines_on({place})
        if raised.type == ENDLESS:  # where the count ran out says little
            loops = ((r, n) for r in code.routines for n in r.nodes if isinstance(n, ast.While))
            for routine, loop in loops:
                own = range(loop.lineno, (loop.end_lineno or 0) + 1)
                yield from (((routine.script.file, number), 3) for number in own)
            return
        lines = self.version.survey.lines
        is_rare = sum(place in lines[name] for name in self._witnesses) < WORKS_OFTEN
        for routine in routines:
            yield from ((line, 0.7) for line in _lines_of(routine) if is_rare)
            yield from ((line, 1.5) for line in _sources(routine, raised.line))
        if routines and is_rare:
            yield place, 2


def _lines_of(routine: Routine) -> set[Line]:
    return {(routine.script.file, number) for number in routine.lines}


def _sources(routine: Routine, line: int) -> Iterator[Line]:
    """The lines that set what the statement on a line reads, in its function or its class."""
    here = (each for each in routine.statements if line in own_lines(each))
    read = {variable_of(n) for each in here for part in own_parts(each) for n in ast.walk(part)}
    kin = (
        r for r in routine.code.routines if r is routine or (r.owner and r.owner is routine.owner)
    )
    for other in kin:
        for node in (n for n in other.nodes if isinstance(getattr(n, "ctx", None), ast.Store)):
            name = variable_of(node)
            if name and name in read and (other is routine or name.startswith("self.")):
                yield other.script.file, node.lineno
