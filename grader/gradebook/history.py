"""Everything that happened to one student's grade, in order, for an appeal."""

from datetime import datetime

import msgspec

from grader.gradebook.book import Gradebook
from grader.gradebook.deliveries import Delivery
from grader.results import Record
from grader.scoring import (
    Action,
    AddPoints,
    Choose,
    ClearPoints,
    Close,
    Comment,
    Decision,
    Extend,
    Release,
    SetPoints,
    UseAttempt,
)


class Event(Record, frozen=True):
    at: datetime
    text: str
    by: str = ""
    decision: int | None = None
    """The number that undoes it, for a decision that stands."""


def history(book: Gradebook, student: str) -> list[Event]:
    with book.snapshot():
        events = _attempts(book, student) + _decisions(book, student) + _deliveries(book, student)
    return sorted(events, key=lambda event: event.at)


def action_text(action: Action) -> str:
    match action:
        case SetPoints(points, part, out_of):
            return f"{part or 'Total'} set to {points:g} of {out_of:g}"
        case ClearPoints(part):
            return f"{part or 'Total'} given back to the checks"
        case AddPoints(points, out_of):
            return f"{points:+g} of {out_of:g} added to the total"
        case Comment(text):
            return f"Comment: {text}" if text else "Comment removed"
        case Close(key):
            return f"Review closed: {key}"
        case Extend(due):
            return f"Due date moved to {due.isoformat(' ', 'minutes')}"
        case UseAttempt():
            return "An earlier attempt was made to count"
        case Release():
            return "Results released"
        case Choose(choice):
            names = (f"{ours} = {theirs}" for ours, theirs in choice.names.items())
            return f"Chosen for grading: {', '.join([*choice.files, *names])}"


def _attempts(book: Gradebook, student: str) -> list[Event]:
    events = []
    for place, attempt in enumerate(book.attempts_of(student), 1):
        time = attempt.submission.time
        when = f", handed in {time.isoformat(' ', 'minutes')}" if time else ""
        text = f"Attempt {place} received{when} (content {attempt.digest[:12]})"
        events.append(Event(attempt.received, text))
        sql = "SELECT at, score, max_score, fault FROM gradings WHERE attempt = ? ORDER BY id"
        for at, score, max_score, fault in book.query(sql, attempt.id):
            outcome = f"left ungraded: {fault}" if fault else "judged"
            points = (
                "" if score is None else f": the checks give {round(score, 2):g} of {max_score:g}"
            )
            events.append(Event(datetime.fromisoformat(at), f"Attempt {place} {outcome}{points}"))
    return events


def _decisions(book: Gradebook, student: str) -> list[Event]:
    events, own = [], book.attempt_ids([student])[student]
    sql = "SELECT number, decision, undone_by, undone_at FROM decisions WHERE student = ?"
    for number, stored, undone_by, undone_at in book.query(sql + " ORDER BY number", student):
        decision = msgspec.json.decode(stored, type=Decision)
        assert decision.at
        text = action_text(decision.action)
        about = (
            decision.action.attempt if isinstance(decision.action, UseAttempt) else decision.attempt
        )
        if len(own) > 1 and about in own:
            text += f" [attempt {own.index(about) + 1}]"
        elif about and about not in own:
            text += " [another team's hand-in]"
        reason = f" (reason: {decision.reason})" if decision.reason else ""
        events.append(Event(decision.at, text + reason, decision.by, None if undone_at else number))
        if undone_at:
            events.append(Event(datetime.fromisoformat(undone_at), f"Undone: {text}", undone_by))
    return events


def _deliveries(book: Gradebook, student: str) -> list[Event]:
    events = []
    sql = "SELECT destination, sent, delivery FROM deliveries WHERE student = ? ORDER BY id"
    for destination, sent, stored in book.query(sql, student):
        delivery = msgspec.json.decode(stored, type=Delivery)
        verb = "Sent to" if sent else "Change accepted for"
        text = f"{verb} {destination}: {round(delivery.score, 2):g} of {delivery.max_score:g}"
        events.append(Event(delivery.at, text, delivery.by))
    return events
