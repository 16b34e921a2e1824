"""Sends one student's grade to one destination, once, and over nothing of a person's.

1. `plan` gives the send a reference, which lasts as long as its content.
2. `deliver` looks at what the destination holds, notes in the ledger what it may hold next, posts,
   and freezes the grade when it has arrived.
3. A send that left without an answer stays `unanswered`, across restarts. The next try looks for it
   before posting again. Until one send has arrived, the grade is owed even if it is the recorded
   one, since the lost one may have replaced that.
4. `postpone` sets the time of the next try.
"""

import hmac
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.delivery.ownership import ShownGrade, has_points, is_ours, same_points, short, trace_of
from grader.errors import GraderFault
from grader.gradebook import Gradebook, Outgoing, record_sent
from grader.gradebook.ledger import (
    GradeTrace,
    LedgerEntry,
    Retry,
    Send,
    entry_of,
    retry_of,
    save_entry,
    save_retry,
    set_owed,
)
from grader.messages import tell
from grader.scoring import Grade
from grader.support.http import HostDown, RequestFailed, RequestRefused, pause_after

Clock = Callable[[], datetime]


class LeftAlone(Exception):
    """Nothing is sent for this student now, for this reason. It is no fault."""


class Target:
    """One student's place at a destination. The defaults are for one that cannot be read."""

    freezes = True
    """What goes is the grade, and not only feedback or a provisional score."""
    settling = timedelta(0)
    """How long to wait for an unanswered send, where a second one would do harm."""
    reads_back = False
    """An answer of success proves nothing there."""

    def look(self) -> ShownGrade | None:
        """What it holds, if that can be read. It may raise LeftAlone."""
        return None

    def whose(self, shown: ShownGrade) -> str:
        """Tells staff that a person's grade is in the way."""
        raise NotImplementedError

    def has_arrived(self, shown: ShownGrade, reference: str, *, just_posted: bool) -> bool:
        raise NotImplementedError

    def preparations(self, reference: str) -> list[Callable[[], None]]:
        """The requests that come before the post. After each, we look again."""
        return []

    def trace(self, reference: str) -> GradeTrace | None:
        """What it will hold after the post."""
        return None

    def post(self, send: Send, at: datetime) -> None:
        """Raises RequestFailed. `at` is at least a second later than that of the last post."""
        raise NotImplementedError

    def dropped(self) -> RequestRefused:
        """The error for a post that was taken, and is not there when read back."""
        raise NotImplementedError


def plan(book: Gradebook, destination: str, student: str, key: str, now: datetime) -> Send:
    """Note that the content for which `key` stands is to be sent, in place of any other."""
    entry = entry_of(book, destination, student)
    if entry.send and entry.send.key == key:
        return entry.send
    count = entry.count + (entry.send is not None)
    # Students write comments too, and must not be able to foresee it.
    reference = hmac.digest(book.secret, f"{student} {key} {count}".encode(), "sha256").hex()[:32]
    send = Send(key, reference, now)
    with book.transaction(durable=False):
        save_entry(book, destination, student, replace(entry, send=send, count=count))
        save_retry(book, Retry(destination, student))
    return send


def look(book: Gradebook, destination: str, owed: Outgoing, target: Target) -> ShownGrade | None:
    """What the destination holds. Raises LeftAlone if any of it is a person's."""
    shown, step = target.look(), book.rubric.settings.round_to
    traces = entry_of(book, destination, owed.grade.student.id).traces
    if shown and not is_ours(shown, traces, last=owed.sent, going=target.trace(""), step=step):
        raise LeftAlone(target.whose(shown))
    return shown


def deliver(
    book: Gradebook,
    destination: str,
    owed: Outgoing,
    send: Send,
    target: Target,
    clock: Clock,
    by: str = "",
) -> None:
    """Returns once the send has arrived. Raises LeftAlone, or RequestFailed."""
    student, reference = owed.grade.student.id, send.reference
    shown = look(book, destination, owed, target)
    entry = entry_of(book, destination, student)
    is_there = (
        entry.unanswered and shown and target.has_arrived(shown, reference, just_posted=False)
    )
    if not is_there:
        _await_unanswered(entry, shown, target.settling, clock())
        for prepare in target.preparations(reference):
            prepare()
            shown = look(book, destination, owed, target)
        shown = _post(book, destination, owed.grade, send, target, shown, clock())

    trace = target.trace(reference)
    # A person who graded while we sent only feedback keeps their grade.
    if trace and shown and has_points(shown, trace):
        trace = trace_of(shown, trace.reference, trace.comment)
    with book.transaction():
        entry = entry_of(book, destination, student)
        traces, count = (trace,) if trace else (), entry.count + 1
        arrived = replace(entry, traces=traces, arrived=send.key, count=count)
        provisional = None if target.freezes else owed.grade.attempt
        arrived = replace(arrived, send=None, unanswered=None, provisional=provisional)
        save_entry(book, destination, student, arrived)
        save_retry(book, Retry(destination, student))
        set_owed(book, destination, student, False)
        if target.freezes:
            record_sent(book, destination, [owed.grade], by)


def postpone(
    book: Gradebook, destination: str, student: str, failure: Exception, now: datetime
) -> Retry:
    """Note a try that failed, and when the next is due."""
    failures = retry_of(book, destination, student).failures + 1
    failed = failure if isinstance(failure, RequestFailed) else RequestFailed(str(failure))
    due = None if failed.final else now.timestamp() + pause_after(failures, failed.retry_after)
    retry = Retry(destination, student, failures, due, str(failure))
    save_retry(book, retry)
    return retry


def expect(book: Gradebook, destination: str, student: str, trace: GradeTrace) -> None:
    """Note what a student is about to get from a send for their whole group."""
    with book.transaction():
        entry = entry_of(book, destination, student)
        traces = tuple(dict.fromkeys((*entry.traces, trace)))
        save_entry(book, destination, student, replace(entry, traces=traces, caveat=""))


def _await_unanswered(
    entry: LedgerEntry, shown: ShownGrade | None, settling: timedelta, now: datetime
) -> None:
    if not (settling and entry.unanswered and entry.left and now - entry.left < settling):
        return
    if short(entry.unanswered) not in ((shown and shown.feedback) or ""):
        minutes = round(settling.total_seconds() / 60)
        raise LeftAlone(tell("syncing.may-still-arrive", minutes=minutes))


def _post(
    book: Gradebook,
    destination: str,
    grade: Grade,
    send: Send,
    target: Target,
    before: ShownGrade | None,
    now: datetime,
) -> ShownGrade | None:
    """Gives what was read back, if anything."""
    student = grade.student.id
    entry, trace = entry_of(book, destination, student), target.trace(send.reference)
    at = max(now, entry.left + timedelta(seconds=1)) if entry.left else now
    held: tuple[GradeTrace, ...] = (trace_of(before),) if before else ()
    if not before or entry.unanswered:
        held += entry.traces
    unsent = replace(entry, traces=tuple(dict.fromkeys(held)), left=at)
    sent = replace(unsent, unanswered=send.reference)
    if not target.freezes:
        sent = replace(sent, provisional=grade.attempt)
    if trace and trace not in held:
        sent = replace(sent, traces=(*sent.traces, trace))
    save_entry(book, destination, student, sent)

    failure: GraderFault | None = None
    try:
        target.post(send, at)
    except GraderFault as error:
        failure = error
    after = None
    if target.reads_back and not isinstance(failure, HostDown):
        after = target.look()
        if after and target.has_arrived(after, send.reference, just_posted=True):
            return after
        failure = failure or target.dropped()
    if failure is None:
        return None
    entry = unsent if isinstance(failure, RequestRefused) else sent
    if before and after and trace and _is_half_of(trace, before, after):
        entry = replace(entry, traces=(*entry.traces, trace_of(after, comment=trace.comment)))
    save_entry(book, destination, student, entry)
    raise failure


def _is_half_of(trace: GradeTrace, before: ShownGrade, after: ShownGrade) -> bool:
    """Whether the destination kept our feedback without the points, or the points alone."""
    has_feedback = after.feedback is None or trace.reference in after.feedback
    return same_points(after.points, before.points if has_feedback else trace.points)
