"""One round of `sync`: pull, grade, push."""

from collections.abc import Callable
from datetime import UTC, datetime

from grader.delivery.sync.api import Lms, Roll
from grader.delivery.sync.ledger import Ledger
from grader.delivery.sync.parcels import Parcel, parcel_of
from grader.delivery.sync.pull import Latest, Puller
from grader.delivery.sync.push import Dropped, LeftAlone, Push, is_ours
from grader.delivery.sync.report import RoundReport
from grader.errors import GraderFault, UserError
from grader.gradebook import Outgoing, outgoing
from grader.messages import label
from grader.outputs import read_back, write_outputs
from grader.pipeline.classroom import Classroom
from grader.results import Author
from grader.support.http import HostDown


class Sync:
    def __init__(
        self,
        lms: Lms,
        classroom: Classroom,
        *,
        dry_run: bool = False,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._lms, self._classroom, self._book = lms, classroom, classroom.book
        self._dry_run, self._clock = dry_run, clock
        self._ledger = Ledger(self._book, lms.address)
        self._puller = Puller(lms, self._book, self._ledger)
        self._first_round = True
        self._latest: dict[str, Latest] = {}
        # Moodle notifies the student of each try, so a parcel that it drops is tried once a run.
        self._dropped: dict[tuple[str, str], Dropped] = {}

    def round(self, report: RoundReport) -> None:
        """`report` holds what was done even if an error cuts the round short."""
        lms, settings = self._lms, self._book.rubric.settings
        self._terms = terms = lms.terms()
        if terms.charges_lateness and settings.lateness.percent_per_day:
            raise UserError(
                f"Both {lms.title} and assignment.toml charge for lateness: "
                f"turn off {lms.title}'s late penalty, or remove `percent_per_day`."
            )
        if not terms.takes_pages:
            report.notes.append(f"No page is sent: turn on feedback files in {lms.title}.")
        policy = settings.policy
        roll = lms.roll(history=policy.keep == "best" or policy.attempts is not None)
        if not roll.people:
            report.notes.append(f"{lms.title} lists no student: may the token's user see them all?")
        self._book.enrol(roll.people.values())
        report.mention("Drafts, left alone", *(roll.people[student] for student in roll.drafts))

        self._latest = self._puller.pull(roll, self._clock(), report)
        self._grade(report)
        report.notes += read_back(self._book)
        self._list_without_work(roll, report)
        try:
            for sending in outgoing(self._book, lms.name, self._latest, follow_attempts=True):
                self._serve(sending, report)
        finally:
            report.notes += write_outputs(self._book)

    def _grade(self, report: RoundReport) -> None:
        book = self._book
        # The first round also catches up with a change of the assignment.
        self._classroom.grade(book.current_attempts() if self._first_round else book.pending())
        self._first_round = False
        for attempt in book.current_attempts():
            if attempt.state == "failed":
                report.fault(f"Not graded, {attempt.fault}", *attempt.submission.authors)

    def _list_without_work(self, roll: Roll, report: RoundReport) -> None:
        """Staff may grade someone who handed in nothing, and that grade has no attempt to go to."""
        absent = (student for student in roll.people if not self._book.attempts_of(student))
        graded = (grade.student for grade in self._book.grades(absent) if grade.final)
        report.mention(f"No hand-in; enter their grade in {self._lms.title} by hand", *graded)

    def _serve(self, sending: Outgoing, report: RoundReport) -> None:
        person = sending.grade.student
        try:
            parcel = self._parcel(sending)
            if self._is_due(person, parcel):
                self._puller.update_dates(self._latest[person.id].work)
                parcel = self._fresh_parcel(person.id)
            if isinstance(parcel, str):
                report.mention(parcel, person)
            elif self._is_due(person, parcel):
                self._push(person, parcel, report)
        except LeftAlone as reason:
            report.mention(f"Left alone, {reason}", person)
        except HostDown:
            raise
        except GraderFault as fault:
            report.fault(f"Not sent, {fault}", person)

    def _parcel(self, sending: Outgoing) -> Parcel | str:
        refusal = self._latest[sending.grade.student.id].refusal
        return parcel_of(self._book, sending, refusal, self._terms, self._clock())

    def _fresh_parcel(self, student: str) -> Parcel | str:
        """Staff may have changed a grade, or erased its student, since the round began."""
        known = [student] if student in self._latest else []
        found = outgoing(self._book, self._lms.name, known, follow_attempts=True)
        return next(map(self._parcel, found), "Held, not graded")

    def _is_due(self, person: Author, parcel: Parcel | str) -> bool:
        return isinstance(parcel, Parcel) and parcel.key != self._ledger.pushed(person.id).key

    def _push(self, person: Author, parcel: Parcel, report: RoundReport) -> None:
        if dropped := self._dropped.get((person.id, parcel.key)):
            raise dropped.with_traceback(None)
        current = self._latest[person.id].work.versions[person.id]
        push = Push(self._lms, self._book, self._ledger, parcel, current)
        partners = list(self._lms.graded_with(person.id)) if parcel.points is not None else []
        for partner in partners:
            self._check_partner(partner, parcel)
        if not self._dry_run:
            try:
                standing = push.send(self._terms.takes_pages, partners, self._clock)
            except Dropped as dropped:
                self._dropped[person.id, parcel.key] = dropped
                raise
            if standing.hidden:
                report.mention(f"Sent, but hidden in {self._lms.title} {standing.hidden}", person)
        maximum = f"{self._terms.maximum.normalize():f}"
        what = "public results" if parcel.points is None else f"{parcel.points}/{maximum}"
        report.sent.append(f"{label(person)}: {what}")

    def _check_partner(self, partner: str, parcel: Parcel) -> None:
        """The LMS would give them this grade too, so it must be theirs."""
        standing = self._lms.standing(partner, 0)
        if standing.locked:  # Canvas passes over an excused member
            return
        theirs = self._fresh_parcel(partner)
        if (
            isinstance(theirs, str)
            or theirs.points != parcel.points
            or standing.current != self._latest[partner].work.versions[partner]
            or not is_ours(standing, self._ledger.pushed(partner))
        ):
            raise LeftAlone(
                f"{self._lms.title} would give the whole group this grade, which is not every "
                "member's; set the assignment to grade each student individually"
            )
