"""What one student is told, and in which order. The page and the terminal both follow it."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.messages import msg
from grader.results import (
    UNWRITTEN,
    CheckInfo,
    Curve,
    Diagnosis,
    Exhibit,
    Message,
    MistakeInfo,
    Note,
    Outcome,
    Picture,
    Quote,
    Raised,
    Result,
    Rubric,
    Slip,
    Surface,
)
from grader.scoring import CheckScore, GivenItem, Grade, PartScore
from grader.scoring.slips import may_see_edits
from grader.settings import Part, Text

Status = Literal["passed", "partial", "failed", "noted", "waiting"]
"""`noted` is a check that has something to report, but costs no points."""
Lead = Literal[
    "slip", "syntax", "no-file", "no-code", "diagnosis", "first-fault", "check", "praise", "nothing"
]

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
ARRAYS_IN_VIEW = 3


class CheckView(NamedTuple):
    info: CheckInfo
    points: CheckScore
    outcome: Outcome
    status: Status
    exhibits: tuple[Exhibit, ...]
    causes: tuple[str, ...]
    """The failed checks that it waits for, directly or through others."""

    def repeats(self, other: "CheckView") -> bool:
        """It fails for the same reason, and neither has anything else to show."""
        ours, theirs = self.outcome, other.outcome
        return (
            ours.status == theirs.status == "failed"
            and (ours.message, ours.raised) == (theirs.message, theirs.raised)
            and not (ours.mismatch or theirs.mismatch or self.exhibits or other.exhibits)
        )

    @property
    def is_unwritten(self) -> bool:
        """It came upon a blank of the starter, or a placeholder."""
        raised, message = self.outcome.raised, self.outcome.message
        return raised.is_unwritten if raised else bool(message and message.id == UNWRITTEN)

    @property
    def is_quiet_prerequisite(self) -> bool:
        """It passes with nothing to show, and is not in the public tally, which its tick would
        seem to contradict."""
        return self.status == "passed" and not (self.info.counts(True) or self.exhibits)

    @property
    def is_unmet(self) -> bool:
        """It failed, but has no cross beside it: its title alone would read as what was found."""
        return self.status == "noted" and self.outcome.status == "failed"


class PartView(NamedTuple):
    id: str
    info: Part
    points: PartScore
    checks: list[CheckView]
    overruled: bool = False
    """Staff have set its points or the total, so what its checks gave does not count."""
    items: tuple[GivenItem, ...] = ()

    def only(self, checks: list[CheckView]) -> "PartView":
        return self._replace(checks=checks)

    @property
    def all_pass(self) -> bool:
        return all(check.outcome.status == "passed" for check in self.checks)

    @property
    def is_absent(self) -> bool:
        """The hand-in holds nothing in which its checks could have found anything."""
        outcomes = [check.outcome for check in self.checks if check.info.points]
        return bool(outcomes) and all(outcome.nothing_handed_in for outcome in outcomes)

    @property
    def later_arrays(self) -> set[str]:
        """The checks whose arrays are folded: after the first few, they seldom say more."""
        with_arrays = [
            check.info.id
            for check in self.checks
            if check.outcome.mismatch and len(check.outcome.mismatch.expected.rows) > 1
        ]
        return set(with_arrays[ARRAYS_IN_VIEW:])

    @property
    def runs(self) -> list[list[CheckView]]:
        """The checks that ran. Neighbours that fail for one reason share one explanation."""
        runs: list[list[CheckView]] = []
        for check in self.checks:
            if runs and check.repeats(runs[-1][0]):
                runs[-1].append(check)
            elif check.status != "waiting":
                runs.append([check])
        return runs

    @property
    def waiting(self) -> dict[tuple[str, ...], list[CheckView]]:
        """The checks that did not run, by what they wait for."""
        groups: dict[tuple[str, ...], list[CheckView]] = {}
        for check in self.checks:
            if check.status == "waiting":
                groups.setdefault(check.causes, []).append(check)
        return groups


class SlipView(NamedTuple):
    slip: Slip
    """Without its edit, unless this reader may see that."""
    cost: float
    diagnoses: list[tuple[MistakeInfo, Diagnosis]]
    """The catalogued mistakes that it is."""


class Surroundings(NamedTuple):
    """All that the drawing of a part takes from the rest of its page."""

    with_points: bool
    folded: bool
    leading: str | None
    """The check that is told at the top of the page."""
    told_in: dict[str, str]
    """Check → the other check under which its exception is shown."""
    awaited: dict[str, Text]
    """The titles of what its checks wait for, unless this reader may not see them."""
    mended: bool
    """All its checks pass once the slips are mended, and the mended code is what counts."""
    tucked: frozenset[str]
    """The checks that pass and have nothing to show, which are folded under the others."""


class Feedback:
    """A grade, arranged for reading."""

    def __init__(
        self, rubric: Rubric, grade: Grade, *, for_staff: bool = False, self_check: bool = False
    ) -> None:
        self.rubric, self.grade, self.self_check = rubric, grade, self_check
        self.for_staff = for_staff
        self.result = grade.result or Result((), ())
        self.checks = {view.info.id: view for view in _views(rubric, grade, for_staff)}
        self.parts = [self._part(name, points) for name, points in grade.parts.items()]
        self.diagnoses: list[tuple[MistakeInfo, Diagnosis]] = [
            (rubric.mistakes[diagnosis.mistake], diagnosis)
            for diagnosis in self.result.diagnoses
            if diagnosis.mistake in rubric.mistakes
        ]
        self.slips = list(self._slips())
        told = [pair for view in self.slips for pair in view.diagnoses]
        self.diagnoses = [pair for pair in self.diagnoses if pair not in told]
        self.syntax_error = self._syntax_error()
        failed = [c for part in self.parts for c in part.checks if c.outcome.status == "failed"]
        overruled = {part.id for part in self.parts if part.overruled}
        costly = (c for c in failed if c.status != "noted" and c.info.part not in overruled)
        self.first_failed = min(costly, key=_urgency, default=None)
        self.diagnoses.sort(key=lambda pair: pair[0].is_unwritten)
        self.lead = self._lead()
        if self.lead == "check" and self.first_failed:
            failed.insert(0, self.first_failed)
        self._first_to_raise: dict[Raised, CheckView] = {}
        for check in failed:
            if check.outcome.raised:
                self._first_to_raise.setdefault(check.outcome.raised, check)

    def surroundings(self, part: PartView) -> Surroundings:
        leading = self.first_failed if self.lead == "check" else None
        raising = (check for check in part.checks if check.outcome.raised)
        return Surroundings(
            not (self.grade.public_only or part.overruled),
            self._folds(part),
            leading.info.id if leading else None,
            {check.info.id: other.info.id for check in raising if (other := self.told_in(check))},
            self.awaited_by(part),
            self._is_mended(part),
            frozenset(check.info.id for check in part.checks if self._has_nothing_to_show(check)),
        )

    def awaited_by(self, part: PartView) -> dict[str, Text]:
        """The titles of what a part's checks wait for, unless this reader may not see them."""
        names = (name for check in part.checks for name in check.causes if name in self.checks)
        return {name: self.checks[name].info.title for name in names}

    def folded_as(self, part: PartView) -> Message | None:
        """Why a marker need not read a part's rows, if that is so."""
        if not part.checks or any(check.points.by_staff for check in part.checks):
            return None
        if part.is_absent and not part.points.pending:
            return msg("page.nothing-for-part")
        shown = (exhibit for check in part.checks for exhibit in check.exhibits)
        if part.points.mode != "auto" or any(isinstance(e, Quote | Picture) for e in shown):
            return None
        if self._is_mended(part):
            return msg("slips.pass-once-mended")
        outcomes = [check.outcome for check in part.checks if check.info.points]
        is_full = outcomes and all(outcome.status == "passed" for outcome in outcomes)
        return msg("page.all-with-points-pass", n=len(outcomes)) if is_full else None

    @property
    def parts_to_mark(self) -> list[PartView]:
        """The parts as staff read them: a check that passes and is worth nothing is left out."""
        return [
            part.only([c for c in part.checks if c.info.points or c.status != "passed"])
            for part in sorted(self.parts, key=lambda part: part.points.mode == "auto")
        ]

    def _part(self, name: str, points: PartScore) -> PartView:
        overruled = points.by_staff or self.grade.by_staff
        # What was proposed for written work says nothing to its author once a person has marked it.
        is_hidden = overruled and points.mode != "auto" and not self.for_staff
        checks = [c for c in self.checks.values() if c.info.part == name and not is_hidden]
        if self.grade.public_only and any(c.info.counts(True) for c in checks):
            checks = [check for check in checks if not check.is_quiet_prerequisite]
        items = tuple(item for item in self.grade.items if item.part == name)
        return PartView(name, self.rubric.settings.parts[name], points, checks, overruled, items)

    def _has_nothing_to_show(self, check: CheckView) -> bool:
        return check.status == "passed" and not self._stays_in_view(check)

    def _stays_in_view(self, check: CheckView) -> bool:
        plots = (shown for shown in check.exhibits if isinstance(shown, Surface | Curve))
        return self.grade.public_only or any(plots)

    def _slips(self) -> Iterator[SlipView]:
        settings, now = self.rubric.settings, datetime.now(UTC)
        with_edits = self.for_staff or may_see_edits(settings, self.grade, now)
        for each in () if self.self_check else self.grade.slips:
            slip = each.slip if with_edits else replace(each.slip, mended=(), change="")
            own = [pair for pair in self.diagnoses if pair[1].mistake in slip.mistakes]
            yield SlipView(slip, 0.0 if self.grade.by_staff else each.cost, own)

    def _syntax_error(self) -> Message | None:
        """The first one in the graded code. No check may have reached it."""
        files = self.result.graded_files
        notes = (note for note in self.result.findings.notes if note.id == "loading.syntax-error")
        return next((note for note in notes if str(note.args["file"]).startswith(files)), None)

    def _is_mended(self, part: PartView) -> bool:
        repair = self.result.repair
        if not (repair and any(check.mended for check in self.grade.checks.values())):
            return False
        if any(check.points.overruled for check in part.checks):
            return False
        credits = (repair.credits.get(c.info.id, c.outcome.credit) for c in part.checks)
        return not part.all_pass and all(credit == 1 for credit in credits)

    def _folds(self, part: PartView) -> bool:
        """Whether there is nothing in it that this reader should see at first sight."""
        if self.lead == "no-file" or part.overruled or self._is_mended(part):
            return True
        if part.is_absent and not self.grade.public_only:
            return True
        return part.all_pass and not any(map(self._stays_in_view, part.checks))

    def heading_of(self, check: CheckView) -> Message:
        """What went wrong in a failed check, whose title says only what should be so."""
        if (raised := check.outcome.raised) and raised.file:
            return msg("page.heading-raised", type=raised.type)
        part = check.info.part
        title = self.rubric.settings.parts[part].title
        return msg("page.heading-check", n=self.failures_in(part), part=title)

    def failures_in(self, part: str) -> int:
        """How many checks of a part lose points."""
        own = (check for check in self.checks.values() if check.info.part == part)
        return max(1, sum(check.status in ("failed", "partial") for check in own))

    def leads_with(self, check: CheckView) -> bool:
        return self.lead == "check" and check is self.first_failed

    def told_in(self, check: CheckView) -> CheckView | None:
        """The other check under which this one's exception is shown."""
        first = check.outcome.raised and self._first_to_raise.get(check.outcome.raised)
        return first if first and first is not check else None

    def is_blank_told(self, check: CheckView) -> bool:
        """Whether an earlier check has come upon the same blank."""
        checks = (other for part in self.parts for other in part.checks)
        told = (check.outcome.message, check.outcome.raised)
        alike = (c for c in checks if (c.outcome.message, c.outcome.raised) == told)
        return check.is_unwritten and next(alike, check) is not check

    @property
    def tally(self) -> tuple[int, int]:
        """How many of the checks that count pass, and how many there are."""
        return sum(check.status == "passed" for check in self.counted), len(self.counted)

    @property
    def counted(self) -> list[CheckView]:
        return [c for c in self.checks.values() if c.info.counts(self.grade.public_only)]

    @property
    def unchecked(self) -> list[tuple[Part, Literal["partly", "not"]]]:
        """The parts of a public view on which grading will say more.

        The kit's rubric holds no hidden check, so at home no part can be called complete.
        """
        hidden = {check.part for check in self.rubric.checks if not check.public}
        return [
            (part, "partly" if name in self.grade.parts else "not")
            for name, part in self.rubric.settings.parts.items()
            if part.enabled and (name in hidden or not hidden or name not in self.grade.parts)
        ]

    def _fails_in_written_code(self) -> bool:
        """Whether the first failure is surely not the doing of a blank.

        A wrong value may come from a placeholder such as `return 0`, unless blanks raise an error,
        as a later check then shows.
        """
        first = self.first_failed
        if first is None or first.is_unwritten:
            return False
        if first.outcome.raised:
            return bool(first.outcome.raised.file)
        checks = [check for part in self.parts for check in part.checks]
        return any(check.is_unwritten for check in checks[checks.index(first) :])

    def _lead(self) -> Lead:
        if self.slips:
            return "slip"
        # Python runs nothing of a file with a syntax error, so nothing else can be tried first.
        if self.first_failed and _urgency(self.first_failed) == 0:
            return "check"
        if self.first_failed and self.syntax_error:
            return "syntax"
        if self.diagnoses:
            is_later = self.diagnoses[0][0].is_unwritten and self._fails_in_written_code()
            return "check" if is_later else "diagnosis"
        if self.first_failed and not self.result.files:
            return "no-file"
        raised = self.first_failed and self.first_failed.outcome.raised
        if raised and not (raised.file or self.result.graded_files):
            return "no-code"
        if self.first_failed and self.result.first_fault and not raised:
            return "first-fault"
        if self.first_failed:
            return "check"
        passed, total = self.tally
        is_lowered = any(
            (part.overruled or part.items) and (part.points.score or 0) < part.points.max_score
            for part in self.parts
        ) or (self.grade.by_staff and self.grade.score != self.grade.max_score)
        return "praise" if passed == total > 0 and not is_lowered else "nothing"


def _urgency(check: CheckView) -> int:
    """0 for a syntax error, 2 for what is not written yet, and 1 for any other failure."""
    raised = check.outcome.raised
    if raised and raised.file and raised.type in SYNTAX_ERRORS:
        return 0
    is_missing = raised and raised.type == "NameError" and not raised.file
    return 2 if is_missing or check.is_unwritten else 1


def all_public_pass(rubric: Rubric, grade: Grade) -> bool:
    """Whether every check of a public view passes, leaving aside those that only inform."""
    passed, total = Feedback(rubric, grade).tally
    return grade.result is not None and passed == total


def _for_students(exhibits: Iterable[Exhibit]) -> Iterator[Exhibit]:
    """Without what is there for the marker: thumbnails, flags and the closest passages."""
    for exhibit in exhibits:
        if isinstance(exhibit, Quote):
            if not exhibit.for_staff:
                yield replace(exhibit, flags=())
        elif not isinstance(exhibit, Picture):
            yield exhibit


def _as_it_counts(outcome: Outcome, points: CheckScore, for_staff: bool) -> Outcome:
    """A check's own outcome, or staff's mark in its place. Only staff still see the evidence."""
    if not points.overruled:
        return outcome
    credit = points.score / points.max_score if points.max_score else 1.0
    return Outcome(
        outcome.check,
        "passed" if credit == 1 else "failed",
        credit,
        Message("page.check-by-staff"),
        exhibits=outcome.exhibits if for_staff else (),
    )


def _views(rubric: Rubric, grade: Grade, for_staff: bool) -> Iterator[CheckView]:
    outcomes = {o.check: o for o in grade.result.outcomes} if grade.result else {}
    infos = [info for info in rubric.checks if info.id in grade.checks]
    causes: dict[str, tuple[str, ...]] = {}
    for outcome in outcomes.values():  # in the order in which they ran
        roots = [root for name in outcome.waits_for for root in causes.get(name) or (name,)]
        causes[outcome.check] = tuple(dict.fromkeys(roots)) if roots else ()
    counted = {info.id for info in infos if info.counts(grade.public_only)}
    costly = [outcomes[name] for name in counted if outcomes[name].status != "passed"]
    awaited = {name for outcome in costly for name in causes[outcome.check]}
    errors = {outcome.raised for outcome in costly if outcome.raised}

    for info in infos:
        outcome = _as_it_counts(outcomes[info.id], grade.checks[info.id], for_staff)
        exhibits = outcome.exhibits
        if exhibits and not for_staff:
            exhibits = tuple(_for_students(exhibits))
        status: Status = outcome.status
        if info.id in counted or info.id in awaited or outcome.raised in errors:
            status = "partial" if status == "failed" and outcome.credit > 0 else status
        elif status == "failed" or any(isinstance(e, Note) and e.ok is False for e in exhibits):
            status = "noted"
        yield CheckView(info, grade.checks[info.id], outcome, status, exhibits, causes[info.id])
