"""Everything that happened to one student's grade, in order, for an appeal."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from grader.gradebook.book import Gradebook
from grader.gradebook.deliveries import Delivery
from grader.gradebook.regrades import requests_of
from grader.messages import Wording, staff_language
from grader.results import Record
from grader.scoring import (
    UNCONFIRMED,
    Action,
    AddPoints,
    AskAgain,
    Choose,
    ClearCheck,
    ClearPoints,
    Close,
    Comment,
    CommentAt,
    Decision,
    Extend,
    GiveItem,
    JoinTeam,
    MarkCheck,
    Release,
    Replace,
    SetPoints,
    TakeItem,
    UseAttempt,
)
from grader.scoring.topics import question_on
from grader.settings import Language


class Event(Record, frozen=True):
    at: datetime
    text: str
    by: str = ""
    decision: int | None = None
    """The number that undoes it, for a decision that stands."""


def history(book: Gradebook, student: str, language: Language | None = None) -> list[Event]:
    """With a language it is worded for a page, with titles. Without, for commands, with ids."""
    with book.snapshot():
        say = _Wording(book, language)
        events = [
            event
            for events_of in (_attempts, _decisions, _requests, _deliveries)
            for event in events_of(book, student, say)
        ]
    return sorted(events, key=lambda event: event.at)


def action_text(book: Gradebook, action: Action, language: Language | None = None) -> str:
    """One action, in the words of `history`."""
    return _Wording(book, language).action(action)


class _Wording:
    def __init__(self, book: Gradebook, language: Language | None) -> None:
        rubric, self.for_page = book.rubric, language is not None
        self.say, self.items = Wording(language or staff_language()), book.items()
        parts = rubric.settings.parts.items()
        self.parts = {name: self.say(part.title) for name, part in parts if language}
        self.checks = {c.id: self.say(c.title).rstrip(".") for c in rubric.checks if language}

    def __call__(self, name: str, /, **args: Any) -> str:
        return self.say(f"history.{name}", **args)

    def points(self, points: float, sign: str = "") -> str:
        text = format(points, f"{sign}g")
        return self.say.number(points, f"{sign}g") if self.for_page else text

    def part(self, name: str) -> str:
        return self.parts.get(name, name) or self("total")

    def action(self, action: Action) -> str:
        match action:
            case SetPoints(points, part, out_of):
                most = self.points(out_of)
                return self("set", part=self.part(part), points=self.points(points), most=most)
            case ClearPoints(part):
                return self("cleared", part=self.part(part))
            case AddPoints(points, out_of, for_class):
                name = "added-for-class" if for_class else "added"
                return self(name, points=self.points(points, "+"), most=self.points(out_of))
            case MarkCheck(check, credit, agrees):
                name, percent = "check-agreed" if agrees else "check", round(100.0 * credit, 1)
                return self(name, check=self.checks.get(check, check), percent=percent)
            case ClearCheck(check):
                return self("check-cleared", check=self.checks.get(check, check))
            case GiveItem(number):
                return self("item-given", text=self.items[number].text)
            case TakeItem(number):
                return self("item-taken", text=self.items[number].text)
            case Comment(text):
                return self("comment" if text else "no-comment", text=text)
            case CommentAt(text, place):
                return self("comment-at", file=place.file, text=text)
            case Close(part=part) if part:
                return self("part-confirmed", part=self.part(part))
            case Close(key) if key.startswith(UNCONFIRMED):
                return self("confirmed")
            case Close(key):
                return self("settled", question=question_on(key))
            case Extend(due):
                return self("extended", due=due.isoformat(" ", "minutes"))
            case UseAttempt():
                return self("use-attempt")
            case Replace(files):
                return self("replaced", digest=files[:12])
            case AskAgain():
                return self("asked-again")
            case JoinTeam():
                return self("joined")
            case Release():
                return self("released")
            case Choose(choice):
                names = (f"{ours} = {theirs}" for ours, theirs in choice.names.items())
                return self("chosen", names=[*choice.files, *names])


def _attempts(book: Gradebook, student: str, say: _Wording) -> Iterator[Event]:
    for n, attempt in enumerate(book.attempts_of(student), 1):
        time = attempt.submission.time and attempt.submission.time.isoformat(" ", "minutes")
        text = say("handed-in" if time else "received", n=n, time=time, digest=attempt.digest[:12])
        yield Event(attempt.received, text)
        sql = "SELECT at, score, max_score, fault FROM gradings WHERE attempt = ? ORDER BY id"
        for at, score, most, fault in book.query(sql, attempt.id):
            text = say("ungraded" if fault else "judged", n=n, fault=fault)
            if score is not None:
                text = say("scored", n=n, points=say.points(round(score, 2)), most=say.points(most))
            yield Event(datetime.fromisoformat(at), text)


def _decisions(book: Gradebook, student: str, say: _Wording) -> Iterator[Event]:
    own, given = book.attempt_ids([student])[student], dict[int, datetime]()
    sql = "SELECT number, decision, undone_by, undone_at FROM decisions WHERE student = ?"
    for number, stored, undone_by, undone_at in book.query(sql + " ORDER BY number", student):
        made = msgspec.json.decode(stored, type=Decision)
        assert made.at
        text = say.action(made.action)
        about = made.action.attempt if isinstance(made.action, UseAttempt) else made.attempt
        if len(own) > 1 and about in own:
            text = say("on-attempt", text=text, n=own.index(about) + 1)
        elif about and about not in own:
            text = say("on-other-team", text=text)
        told = say("reason", text=text, reason=made.reason) if made.reason else text
        yield Event(made.at, told, made.by, None if undone_at else number)
        if undone_at:
            yield Event(datetime.fromisoformat(undone_at), say("undone", text=text), undone_by)
        elif isinstance(made.action, GiveItem):
            given.setdefault(made.action.item, made.at)
    for item in book.item_revisions() if given else ():
        is_change = item.revision and not item.retired
        if is_change and item.at and item.number in given and item.at > given[item.number]:
            text = say("item-changed", text=item.text, points=say.points(item.points, "+"))
            yield Event(item.at, text, item.by)


def _requests(book: Gradebook, student: str, say: _Wording) -> Iterator[Event]:
    for request in requests_of(book, [student])[student]:
        subject, before = request.subject, request.before
        title = say.checks.get(subject.id, subject.id)
        about = {"n": request.number, "item": title if subject.kind == "check" else say.part(title)}
        yield Event(request.at, say("requested", text=request.message, **about))
        if answer := request.answer:
            text = say("answered", text=answer.text, **about)
            old, new = before.score, answer.after.score
            if old is not None and new is not None and old != new:
                text = say("score-moved", text=text, old=say.points(old), new=say.points(new))
            yield Event(answer.at, text, answer.by)


def _deliveries(book: Gradebook, student: str, say: _Wording) -> Iterator[Event]:
    sql = "SELECT destination, sent, delivery FROM deliveries WHERE student = ? ORDER BY id"
    for destination, sent, stored in book.query(sql, student):
        delivery = msgspec.json.decode(stored, type=Delivery)
        points, most = say.points(round(delivery.score, 2)), say.points(delivery.max_score)
        text = say(
            "sent" if sent else "accepted", destination=destination, points=points, most=most
        )
        yield Event(delivery.at, text, delivery.by)
