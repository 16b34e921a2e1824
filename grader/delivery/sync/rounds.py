"""One round of `sync`: pull, grade, push."""

from collections.abc import Callable
from datetime import UTC, datetime

from grader.delivery.ownership import is_ours
from grader.delivery.sending import LeftAlone, deliver, look, plan, postpone
from grader.delivery.sync.api import Lms, LmsClass
from grader.delivery.sync.pull import Latest, Puller
from grader.delivery.sync.push import Push
from grader.delivery.sync.report import RoundReport
from grader.delivery.sync.updates import Update, update_for
from grader.errors import GraderFault, UserError
from grader.gradebook import Gradebook, Outgoing, outgoing
from grader.gradebook.ledger import entry_of, retry_now, retry_of
from grader.messages import digits, label, msg, tell
from grader.outputs import read_back, write_outputs
from grader.pipeline.classroom import Classroom
from grader.support.http import HostDown, RequestFailed

ADDRESS = "sync address"
BY = "grader sync"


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
        _claim_folder(self._book, lms.address)
        retry_now(self._book, lms.name)  # a new run is staff's request for another try
        self._puller = Puller(lms, self._book)
        self._first_round = True
        self._latest: dict[str, Latest] = {}

    def round(self, report: RoundReport) -> None:
        """`report` holds what was done even if an error cuts the round short."""
        lms, settings = self._lms, self._book.rubric.settings
        self._terms = terms = lms.terms()
        if terms.charges_lateness and settings.lateness.percent_per_day:
            raise UserError(msg("syncing.two-penalties", title=lms.title))
        if not terms.takes_pages:
            report.notes.append(tell("syncing.no-pages", title=lms.title))
        policy = settings.policy
        roll = lms.roll(history=policy.keep == "best" or policy.attempts is not None)
        if not roll.people:
            report.notes.append(tell("syncing.no-students", title=lms.title))
        roll = roll.without(self._book.forgotten(roll.people))
        self._book.enrol(roll.people.values())
        report.mention(tell("syncing.drafts"), *(roll.people[student] for student in roll.drafts))
        report.mention(
            tell("syncing.excused", title=lms.title), *(roll.people[s] for s in roll.excused)
        )

        self._latest = self._puller.pull(roll, self._clock(), report)
        self._grade(report)
        report.notes += read_back(self._book)
        self._list_without_work(roll, report)
        students = [student for student in self._latest if student not in roll.excused]
        try:
            for sending in outgoing(self._book, lms.name, students, follow_attempts=True):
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
                report.fault(
                    tell("syncing.not-graded", fault=attempt.fault), *attempt.submission.authors
                )

    def _list_without_work(self, roll: LmsClass, report: RoundReport) -> None:
        """List the grades that have no submission in the LMS to go to."""
        listed = {*roll.drafts, *roll.excused, *(s for work in roll.works for s in work.versions)}
        for grade in self._book.grades(student for student in roll.people if student not in listed):
            if grade.submission:
                what = tell("syncing.hand-in-gone", title=self._lms.title)
                report.mention(what, grade.student)
            elif grade.final:  # staff may grade someone who handed in nothing
                what = tell("syncing.no-hand-in", title=self._lms.title)
                report.mention(what, grade.student)

    def _serve(self, sending: Outgoing, report: RoundReport) -> None:
        person = sending.grade.student
        try:
            update = self._update(sending)
            if self._is_owed(person.id, update):
                self._puller.update_dates(self._latest[person.id].work)
                update = self._fresh_update(person.id)
            if isinstance(update, str):
                report.mention(update, person)
            elif self._is_owed(person.id, update):
                self._push(update, report)
        except LeftAlone as reason:
            report.mention(tell("syncing.left-alone", reason=str(reason)), person)
        except HostDown:
            raise
        except GraderFault as fault:
            report.fault(tell("syncing.not-sent", fault=str(fault)), person)
        if caveat := entry_of(self._book, self._lms.name, person.id).caveat:
            report.mention(caveat, person)

    def _update(self, sending: Outgoing) -> Update | str:
        refusal = self._latest[sending.grade.student.id].refusal
        return update_for(self._book, sending, refusal, self._terms, self._clock())

    def _fresh_update(self, student: str) -> Update | str:
        """Staff may have changed a grade, or erased its student, since the round began."""
        known = [student] if student in self._latest else []
        found = outgoing(self._book, self._lms.name, known, follow_attempts=True)
        return next(map(self._update, found), tell("syncing.held-ungraded"))

    def _is_owed(self, student: str, update: Update | str) -> bool:
        if isinstance(update, str):
            return False
        entry = entry_of(self._book, self._lms.name, student)
        return update.key != entry.arrived or entry.unanswered is not None

    def _push(self, update: Update, report: RoundReport) -> None:
        lms, person = self._lms, update.grade.student
        current = self._latest[person.id].work.versions[person.id]
        push = Push(lms, self._book, update, current, self._terms.takes_pages)
        push.partners = lms.graded_with(person.id) if update.points is not None else ()
        if self._dry_run or push.partners:
            look(self._book, lms.name, update.sending, push)
        for partner in push.partners:
            self._check_partner(partner, update, push)
        if not self._dry_run:
            self._send(update, push)
            if push.standing.hidden:
                report.mention(
                    tell("syncing.sent-but-hidden", title=lms.title, hidden=push.standing.hidden),
                    person,
                )
        maximum = f"{self._terms.maximum.normalize():f}"
        what = (
            tell("syncing.public-results")
            if update.points is None
            else digits(f"{update.points}/{maximum}")
        )
        report.sent.append(tell("line.named", name=label(person), value=what))

    def _send(self, update: Update, push: Push) -> None:
        book, name, student = self._book, self._lms.name, update.grade.student.id
        send = plan(book, name, student, update.key, self._clock())
        retry = retry_of(book, name, student)
        if not retry.is_due(self._clock()):
            raise RequestFailed(retry.trouble)
        try:
            deliver(book, name, update.sending, send, push, self._clock, BY)
        except RequestFailed as failure:
            if not isinstance(failure, HostDown):
                postpone(book, name, student, failure, self._clock())
            raise
        push.note_caveat()
        if push.lost_its_page(send.reference):
            title = self._lms.title
            raise RequestFailed(msg("syncing.page-lost", title=title))

    def _check_partner(self, partner: str, update: Update, push: Push) -> None:
        """They would get these points too, so these must be theirs."""
        standing = self._lms.standing(partner, push.number)
        if standing.excused:
            return
        theirs, step = self._fresh_update(partner), self._book.rubric.settings.round_to
        traces = entry_of(self._book, self._lms.name, partner).traces
        if (
            isinstance(theirs, str)
            or theirs.points != update.points
            or standing.current != self._latest[partner].work.versions[partner]
            or standing.locked
            or standing.workflow != push.standing.workflow
            or not is_ours(standing, traces, last=theirs.sending.sent, going=None, step=step)
        ):
            raise LeftAlone(tell(self._lms.uneven_group))


def _claim_folder(book: Gradebook, address: str) -> None:
    """A folder serves one assignment of one LMS: ids from elsewhere would be other people."""
    known = (book.blob(ADDRESS) or b"").decode()
    if known != address and book.people():
        source = known or msg("syncing.grade-or-serve")
        raise UserError(msg("syncing.other-class", folder=book.folder, source=source))
    book.put_blob(ADDRESS, address.encode(), personal=False)
