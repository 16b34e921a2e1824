"""Regrade requests: when a student may question an item, whom that reaches, and the answer."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook import regrades as stored
from grader.gradebook.shares import shares
from grader.gradebook.staff import Member
from grader.gradebook.statements import now
from grader.marking.conflict import Conflict
from grader.marking.deciding import MAX_TEXT, decide
from grader.marking.rubric import check_mark_from
from grader.marking.subjects import TOTAL, Authorship, standing_of, subjects_of
from grader.marking.typed import maximum_of, points_from
from grader.messages import Message, Wording, msg
from grader.scoring import (
    Action,
    AddPoints,
    Grade,
    RegradeAnswer,
    RegradeRequest,
    Release,
    SetPoints,
    Subject,
    is_released,
)
from grader.support.text import unix_lines

MAX_MESSAGE = 2000
"""Characters in a student's message."""


class RequestWindow(NamedTuple):
    """Whether a student may question a grade now."""

    refusal: Message | None
    """Why not. None while they may."""
    until: datetime | None = None
    left: int = 0


class RoutedRequest(NamedTuple):
    student: str
    """The id of its asker."""
    request: RegradeRequest
    recipient: Member | None
    """None when it is for the instructors."""


def request_window(book: Gradebook, grade: Grade, time: datetime) -> RequestWindow:
    """For one of a student's grades, which may not be the one that counts."""
    settings = book.rubric.settings
    policy = settings.policy
    if not policy.regrade_days:
        return RequestWindow(msg("regrade.closed.off"))
    if not (grade.attempt and grade.final and is_released(settings, grade, time)):
        return RequestWindow(msg("regrade.closed.not-yet"))
    if grade.attempt != book.grade(grade.student.id).attempt:
        return RequestWindow(msg("regrade.closed.other-attempt"))
    until = _shown_since(book, grade) + timedelta(days=policy.regrade_days)
    if time > until:
        return RequestWindow(msg("regrade.closed.over"), until)
    left = policy.regrade_requests - len(grade.requests)
    if left <= 0:
        return RequestWindow(msg("regrade.closed.used", most=policy.regrade_requests), until)
    return RequestWindow(None, until, left)


def ask(book: Gradebook, student: str, attempt: int, subject_key: str, message: str) -> int:
    """Store a student's request on the attempt that they looked at, and give its number.

    Partners share it if their points are the same. Otherwise it could tell them of a private mark.
    """
    with book.transaction():
        grade, time = book.grade(student, attempt), now()
        subject = next((s for s in subjects_of(grade) if s.key == subject_key), None)
        message = unix_lines(message).strip()
        for earlier in grade.requests:
            if (earlier.subject, earlier.attempt, earlier.answer) == (subject, attempt, None):
                if earlier.message == message:  # after a double click, the form comes again
                    return earlier.number
                raise UserError(msg("regrade.already-open"))
        if refusal := request_window(book, grade, time).refusal:
            raise UserError(refusal)
        if subject is None:
            raise UserError(msg("regrade.no-subject"))
        _check_text(message, MAX_MESSAGE, msg("regrade.no-message"))
        decisions = book.decisions([student])[student]
        marked_by = Authorship(book.rubric, book.items()).marker_of(subject, decisions)
        team = [grade, *book.grades(partner.id for partner in grade.partners)]
        if not all(_stands_alike(book, grade, partner, subject, time) for partner in team):
            team = [grade]
        copies = {
            member.student.id: RegradeRequest(
                subject, message, time, standing_of(member, subject), marked_by
            )
            for member in team
        }
        return stored.store_request(book, student, attempt, copies)


def answer(
    book: Gradebook, student: str, number: int, text: str, points: str = "", *, by: str
) -> None:
    """Answer one of a student's requests. `points`, as typed, are the item's new ones.

    They are an ordinary decision, for the partners too if they share the request and the points.
    """
    with book.transaction():
        copies, text, time = stored.holders_of(book, number), unix_lines(text).strip(), now()
        if (request := copies.get(student)) is None:
            raise UserError(msg("regrade.no-such-request"))
        if request.answer:
            raise Conflict(msg("regrade.already-answered", name=request.answer.by))
        _check_text(text, MAX_TEXT, msg("regrade.no-answer"))
        if points.strip():
            _give_points(book, student, request, list(copies), points, by, time)
        authors = attempt.students if (attempt := book.attempt(request.attempt)) else []
        for holder, copy in copies.items():
            after = copy.before  # for one who has since left the team
            if holder in authors:
                after = standing_of(book.grade(holder, request.attempt), request.subject)
            answered = replace(copy, answer=RegradeAnswer(text, by, time, after))
            stored.store_answer(book, holder, answered)


def waiting_requests(book: Gradebook, members: Sequence[Member]) -> list[RoutedRequest]:
    """The open requests, oldest first. `members` are today's staff.

    Each is for whoever marked its item, else for the student's marker, else for the instructors.
    """
    waiting = stored.open_requests(book)
    shared = shares(book) if waiting else {}
    by_name, by_id = {m.name: m for m in members}, {m.id: m for m in members}
    routed = []
    for student, request in waiting:
        own = by_id.get(shared[student].marker) if student in shared else None
        routed.append(RoutedRequest(student, request, by_name.get(request.marked_by) or own))
    return routed


def _shown_since(book: Gradebook, grade: Grade) -> datetime:
    """Since when the student can see this grade as it is: released, and as staff last left it.

    An answer, a bonus for the class or a second release does not start the time again.
    """
    settings, student = book.rubric.settings, grade.student.id
    decisions, attempt = book.decisions([student])[student], book.attempt(grade.attempt)
    assert attempt
    releases = [made.at for made in decisions if made.at and isinstance(made.action, Release)]
    if settings.policy.release == "due" and grade.due:
        releases.append(grade.due + timedelta(minutes=settings.lateness.grace_minutes))
    elif settings.policy.release != "staff":
        releases.append(attempt.received)
    answers = {request.answer.at for request in grade.requests if request.answer}
    changes = [
        made.at
        for made in decisions
        if made.at and made.at not in answers and not isinstance(made.action, Release)
        if not (isinstance(made.action, AddPoints) and made.action.for_class)
    ]
    return max(min(releases, default=attempt.received), attempt.received, *changes)


def _stands_alike(
    book: Gradebook, own: Grade, partner: Grade, subject: Subject, time: datetime
) -> bool:
    """Whether a partner can see the same points, for the same attempt."""
    return (
        partner.attempt == own.attempt
        and is_released(book.rubric.settings, partner, time)
        and standing_of(partner, subject).points == standing_of(own, subject).points
    )


def _give_points(
    book: Gradebook,
    student: str,
    request: RegradeRequest,
    holders: Sequence[str],
    typed: str,
    by: str,
    time: datetime,
) -> None:
    grade, subject = book.grade(student), request.subject
    if grade.attempt != request.attempt:
        raise UserError(msg("regrade.outdated"))
    action: Action
    if subject.kind == "check":
        action = check_mark_from(grade, subject.id, typed)
    else:
        action = SetPoints(points_from(typed, maximum_of(grade, subject.id)), subject.id)
    points = standing_of(grade, subject).points
    team = [
        member
        for member in book.grades(holders)
        if (member.attempt, standing_of(member, subject).points) == (grade.attempt, points)
    ]
    if _is_overruled(grade, subject):
        raise UserError(msg("regrade.overruled"))
    reason = Wording(book.rubric.settings.language)("regrade.reason", n=request.number)
    as_team = {member.student for member in team} == {grade.student, *grade.partners}
    for member in [grade] if as_team else team:
        decide(book, member.student.id, [action], by=by, reason=reason, team=as_team, moment=time)


def _is_overruled(grade: Grade, subject: Subject) -> bool:
    """Whether points that staff have set above this subject would hide a change to it."""
    if subject.kind == "check" and grade.parts[grade.checks[subject.id].part].by_staff:
        return True
    return subject != TOTAL and grade.by_staff


def _check_text(text: str, most: int, if_empty: Message) -> None:
    if not text:
        raise UserError(if_empty)
    if len(text) > most:
        raise UserError(msg("regrade.too-long", n=len(text), most=most))
