"""Grades the mended code as any hand-in is graded, on inputs that the search has not seen.

Of these runs only the credit of each check is kept, and the ids of their doubts and diagnoses.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from grader.loading import Program
from grader.repair.edits import CodeEdit, Texts, edited, without
from grader.results import Diagnosis, Findings, Repair, Result, Review, Slip, msg

Credits = dict[str, float]
RIGHT_AT_HOME = ("loading.other-version", "loading.needs-more")
"""Doubts that say that the code may have run on the student's machine. No edit settles that."""


class Regrading(NamedTuple):
    """How the pipeline would treat the same hand-in, with other text in its scripts."""

    load: Callable[[Texts], Program]
    judge: Callable[[Program, Collection[str]], Result]
    """Runs the checks of these parts."""
    diagnose: Callable[[Result, Program], Result]


class Regraded(NamedTuple):
    program: Program
    result: Result
    credits: Credits


@dataclass
class Confirmation:
    result: Result
    """Of the code as handed in."""
    regrading: Regrading
    texts: Texts
    parts: Collection[str]
    """Those to judge again."""

    def repaired(
        self,
        edits: Sequence[CodeEdit],
        slips: Sequence[Slip],
        repair: Repair,
        failing: Collection[str],
    ) -> Result:
        """The result, with `repair` filled in.

        `failing` are the checks that the search left failing, with no blank to explain it.
        """
        as_is, code_checks = _credits(self.result), repair.code_checks
        mended = self._regraded(edits) if edits else None
        if mended is None or sum(mended.credits.values()) <= sum(as_is.values()):
            lost = [name for name in code_checks if as_is[name] < 1]
            unexplained = [] if self.result.diagnoses else lost if edits else [*failing]
            return replace(self.result, repair=replace(repair, unexplained=tuple(unexplained)))
        is_whole = all(mended.credits[name] == 1 for name in code_checks)
        remaining = () if is_whole else self._mistakes(mended)
        named = [*remaining]
        confirmed = []
        for index, slip in enumerate(slips):
            others = without(edits, index)
            unmended = self._regraded(others) if others else None
            credits = unmended.credits if unmended else as_is
            if sum(credits.values()) >= sum(mended.credits.values()):  # it is not needed
                rest = [*slips[:index], *slips[index + 1 :]]
                if len(others) == len(rest):
                    return self.repaired(others, rest, repair, failing)
            # One slip may have hidden another's mistake from the probes.
            own = self._mistakes(unmended) if unmended else _names(self.result)
            mistakes = tuple(name for name in own if name not in named)
            named += mistakes
            confirmed.append(
                replace(slip, without=_unlike(credits, mended.credits), mistakes=mistakes)
            )
        still = () if remaining else tuple(name for name in failing if mended.credits[name] < 1)
        uncovered = (Diagnosis(name) for name in named if name not in _names(self.result))
        repair = replace(
            repair,
            slips=tuple(confirmed),
            credits=_unlike(mended.credits, as_is),
            unexplained=still,
            blanks=() if is_whole else repair.blanks,
        )
        runs = not any(outcome.raised for outcome in self.result.outcomes)
        standing = mended.result.findings
        if runs and not repair.has_only_typos:  # an edit may have taken out an addition
            standing += self.result.findings
        return replace(
            self.result,
            repair=repair,
            findings=_still_standing(self.result.findings, standing, is_whole),
            diagnoses=(*self.result.diagnoses, *uncovered),
        )

    def _regraded(self, edits: Sequence[CodeEdit]) -> Regraded:
        program = self.regrading.load(edited(self.texts, edits))
        result = self.regrading.judge(program, self.parts)
        return Regraded(program, result, _credits(self.result) | _credits(result))

    def _mistakes(self, regraded: Regraded) -> tuple[str, ...]:
        return _names(self.regrading.diagnose(regraded.result, regraded.program))


def _names(result: Result) -> tuple[str, ...]:
    return tuple(diagnosis.mistake for diagnosis in result.diagnoses)


def _credits(result: Result) -> Credits:
    return {outcome.check: outcome.credit for outcome in result.outcomes}


def _unlike(credits: Credits, others: Credits) -> Credits:
    return {name: credit for name, credit in credits.items() if credit != others[name]}


def _still_standing(findings: Findings, mended: Findings, is_whole: bool) -> Findings:
    """A doubt that goes away with the slips was about them. One that comes with them is new."""
    before = {review.message.id for review in findings.reviews}
    after = {*RIGHT_AT_HOME, *(review.message.id for review in mended.reviews)}
    if not is_whole:  # an edit may have given another design the missing name, and nothing more
        after.add("loading.not-found")
    settled = [review.message for review in findings.reviews if review.message.id not in after]
    reviews = [review for review in findings.reviews if review.message.id in after]
    if new := [review for review in mended.reviews if review.message.id not in before]:
        kinds = sorted({review.message.id for review in new})
        reviews.append(Review(msg("slips.doubtful", kinds=kinds), new[0].parts))
    notes = tuple(note for note in findings.notes if note not in settled)
    return replace(findings, notes=notes, reviews=tuple(reviews))
