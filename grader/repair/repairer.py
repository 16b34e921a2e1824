"""Repairs one hand-in: searches for its slips, confirms them, and says what they explain."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.errors import GraderFault, UserError
from grader.judge.checks import Check
from grader.judge.expectations import as_array, shown
from grader.judge.mistakes import load_mistakes
from grader.judge.runner import Judge
from grader.loading import Program
from grader.loading.sources import read_sources
from grader.repair.candidates import Candidates, adds_little
from grader.repair.code import ParsedCode, Script
from grader.repair.confirming import Confirmation, Regrading
from grader.repair.edits import CodeEdit, Texts, edited, joined
from grader.repair.oracle import ENDLESS, Oracle, SandboxLost, is_of_our_calling
from grader.repair.places import blank_of, slip_of, statement_on
from grader.repair.reach import within_reach
from grader.repair.reference import ReferenceTerms
from grader.repair.search import MOST_EDITS, MOST_WORK, Search
from grader.repair.syntax import syntax_edits
from grader.repair.unwritten import Unwritten
from grader.repair.versions import EditedCode, FoundEdit
from grader.results import Files, Findings, Outcome, Repair, Result, Review, Slip, Value, msg
from grader.sandbox import Sandbox
from grader.support.spelling import nearest

MOST_BLANKS = 3
OTHER_INTERFACE = "loading.other-interface"
UNSEARCHABLE = ("sandbox.waited", "sandbox.crash", "sandbox.garbled", "sandbox.too-large")


class Effort(NamedTuple):
    """What one search took."""

    candidates: int = 0
    work: int = 0


class Repairer:
    def __init__(
        self, assignment: Assignment, reference: Files, sandbox: Sandbox, judge: Judge
    ) -> None:
        """`reference` is the code of the model hand-in."""
        names = assignment.settings.code.names
        self._sandbox, self._judge = sandbox, judge
        self._costly = assignment.settings.requirements.keys()
        self._reference = ReferenceTerms(_texts_in(reference, names))
        starter = _texts_in(assignment.starters, names)
        self._unwritten = Unwritten(starter, self._reference.code, names)
        self._made_in = {
            name: self._reference.functions_with([old for way in mistake.ways for old in way])
            for name, mistake in load_mistakes(assignment).items()
        }
        self.last_effort = Effort()

    def repair(self, result: Result, program: Program, regrading: Regrading) -> Result:
        """The result with its `repair`, and without the doubts that a slip explains."""
        try:
            return self._repaired(result, program, regrading)
        except (GraderFault, UserError):
            raise
        # Code of a form that we did not foresee keeps its points, and a person looks at it.
        except Exception as error:
            doubt = Review(msg("slips.not-searched", error=type(error).__name__))
            return replace(result, findings=result.findings + Findings(reviews=(doubt,)))

    def _repaired(self, result: Result, program: Program, regrading: Regrading) -> Result:
        outcomes = {outcome.check: outcome for outcome in result.outcomes}
        checks = {name: self._judge.suite.checks[name] for name in outcomes}
        own = {name: outcomes[name] for name, check in checks.items() if check.calls_code}
        whole = ParsedCode(_graded_scripts(program), self._reference.code)
        code = whole.with_texts(within_reach(program, whole.texts))
        is_written = any(map(self._unwritten.is_begun, code.routines)) or any(
            script.damage for script in code.scripts.values()
        )
        failing = self._unwritten.others(code, own, {}) if is_written else []
        lost = {checks[name].info.part for name, o in outcomes.items() if o.status != "passed"}
        # The slow checks of a part that has passed are left to the confirmation, unless the slip
        # is where only slow checks look.
        all_slow = all(checks[name].cpu for name, o in own.items() if o.status == "failed")
        unsearchable = {name for name, outcome in own.items() if _is_unsearchable(outcome)}
        if unsearchable:  # a slow check would repeat the same call hundreds of times
            unsearchable |= {name for name in own if checks[name].cpu}
        searched = [
            checks[name]
            for name in own
            if checks[name].info.part not in self._costly
            and (all_slow or checks[name].info.part in lost or not checks[name].cpu)
            and name not in unsearchable
        ]
        edits: list[CodeEdit] = []
        slips: list[Slip] = []
        self.last_effort = Effort()
        unpassed = (own[c.info.id] for c in searched if own[c.info.id].status != "passed")
        if is_written and any(not outcome.waits_for for outcome in unpassed):
            with suppress(SandboxLost):  # the code as handed in ends its process
                last, slips = self._searched(whole, code, searched, result, regrading)
                failing = [n for n in failing if n not in last.survey.outcomes] + last.failing
                edits = [step.edit for step in last.steps]
        for edit in self._in_costly_parts(code, edits, own):
            edits.append(edit)
            slips.append(slip_of(whole, edits, len(edits) - 1))
        parts = [part for part in result.parts if part in lost or part not in self._costly]
        confirmation = Confirmation(result, regrading, whole.texts, parts)
        blanks = [blank_of(*gap) for gap in self._unwritten.gaps(code)[:MOST_BLANKS]]
        return confirmation.repaired(
            edits, slips, Repair(tuple(own), blanks=tuple(blanks)), failing
        )

    def _searched(
        self,
        whole: ParsedCode,
        code: ParsedCode,
        checks: list[Check],
        result: Result,
        regrading: Regrading,
    ) -> tuple[EditedCode, list[Slip]]:
        """The `code` at its best, and for each edit a slip with its lines in the `whole`."""
        outcomes = {outcome.check: outcome for outcome in result.outcomes}
        hints = {name for each in result.diagnoses for name in self._made_in.get(each.mistake, ())}
        with closing(
            Oracle(self._sandbox, self._judge, regrading.load, checks, outcomes)
        ) as oracle:
            search = Search(oracle, self._reference, self._unwritten, hints)
            first, last = _unadapted(oracle, search, code, result) or _adapted(search, code)
            self.last_effort = Effort(search.candidates, oracle.work)
            last.steps = _one_for_a_line(code.texts, last.steps)
            edits = [step.edit for step in last.steps]
            slips = [slip_of(whole, edits, index) for index in range(len(edits))]
            for index, step in enumerate(last.steps):
                with suppress(SandboxLost):
                    slips[index] = _watched(oracle, first, slips[index], step.edit.file, step.check)
        return last, slips

    def _in_costly_parts(
        self, code: ParsedCode, edits: list[CodeEdit], outcomes: Mapping[str, Outcome]
    ) -> list[CodeEdit]:
        """A part with requirements is too slow to search. Try the likeliest cure of its error."""
        checks = self._judge.suite.checks
        costly = (o for name, o in outcomes.items() if checks[name].info.part in self._costly)
        error = next((o.raised for o in costly if o.raised and o.raised.file in code.scripts), None)
        if error is None or len(edits) == MOST_EDITS:
            return []
        now = code.with_texts(edited(code.texts, edits))
        script = now.scripts[error.file]
        if not 0 < error.line <= len(script.lines):
            return []
        if error.type == "SyntaxError":
            return syntax_edits(script, error.line)[:1]
        candidates = Candidates(now, self._reference, self._unwritten)
        typing = candidates.ranked({(error.file, error.line): 0}, typing_only=True)
        sure = (edit for edit in typing if edit.sure)
        return [e for e in sure if script.text[slice(*e.splices[0][:2])] in error.text][:1]


def _is_unsearchable(outcome: Outcome) -> bool:
    """Whether the code froze, lost its process or returned too much, as each candidate would."""
    if (message := outcome.message) is None:
        return False
    # `sys.exit` has a place, and leaves the process there. `os._exit` has none.
    has_ended = message.id == "sandbox.exit" and not message.args.get("place")
    return has_ended or message.id in UNSEARCHABLE


def _one_for_a_line(texts: Texts, steps: Sequence[FoundEdit]) -> tuple[FoundEdit, ...]:
    """Two edits of one line are one slip, if together they add no more than one edit may."""
    kept: list[FoundEdit] = []
    for step in steps:
        before = edited(texts, (each.edit for each in kept[:-1]))
        both = joined(before, kept[-1].edit, step.edit) if kept else None
        if both and adds_little(before[both.file], both):
            kept[-1] = FoundEdit(both, kept[-1].check, kept[-1].routine)
        else:
            kept.append(step)
    return tuple(kept)


def _adapted(search: Search, code: ParsedCode) -> tuple[EditedCode, EditedCode]:
    """The code as handed in, and at its best."""
    first = search.first_version(code)
    return first, search.mend(first)


def _unadapted(
    oracle: Oracle, search: Search, code: ParsedCode, result: Result
) -> tuple[EditedCode, EditedCode] | None:
    """What was taken for a convention of the student's may be the slip, if one edit mends all."""
    if all(review.message.id != OTHER_INTERFACE for review in result.findings.reviews):
        return None
    oracle.adapts = False
    try:
        first = search.first_version(code)
        if any(is_of_our_calling(o) for o in first.survey.outcomes.values()):
            return None  # it has other names, which are no slip
        last = search.mend(first, MOST_WORK // 4)
        if len(last.steps) == 1 and not last.failing:
            return first, last
    finally:
        oracle.close()
        oracle.adapts = True
    return None


def _texts_in(files: Files, names: Sequence[str]) -> Texts:
    modules = read_sources(files, names)[0].values()
    return {cell.file: cell.text for cells in modules for cell in cells}


def _graded_scripts(program: Program) -> list[Script]:
    """A syntax error or a misspelling may hide a name, and so that its file is one to grade."""
    missing = [name for name in program.code.names if name not in program.payload["names"]]
    return [
        Script(cell.file, cell.text, parsed)
        for path, module in program.modules.items()
        if path in program.graded_files
        or any(module.damage or nearest(name, module.definitions) for name in missing)
        for cell, parsed in zip(module.cells, module.parsed, strict=True)
    ]


def _watched(oracle: Oracle, first: EditedCode, slip: Slip, file: str, check: str) -> Slip:
    """Add what the line does in the code as handed in: its error, and the numbers on it."""
    raised = (outcome.raised for outcome in first.survey.outcomes.values())
    error = next((e for e in raised if e and (e.file, e.line) == (file, slip.line)), None)
    slip = replace(slip, raised=error if error and error.type != ENDLESS else None)
    statement = statement_on(first.code, file, slip.line)
    if statement is None or (file, slip.line) not in first.survey.lines[check]:
        return slip
    oracle.close()  # a process that has seen candidates could pass their text on, as numbers
    oracle.open(first.code.texts)
    values = oracle.values(check, first.survey, file, *statement)
    # Only the names that were asked for, and only numbers.
    stored = (name if name == "return" else f"{name} =" for name in statement.stored)
    kept = {
        name: Value("None") if values[name] is None else shown(values[name])
        for name in (*statement.read, *stored)
        if name in values and (values[name] is None or as_array(values[name]) is not None)
    }
    return replace(slip, values=kept)
