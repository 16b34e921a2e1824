"""From the desk's form to decisions. The name of the button that was pressed says which."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Annotated

import msgspec
from fastapi import Depends, Request
from starlette.datastructures import FormData

from grader import marking
from grader.errors import UserError
from grader.gradebook import Gradebook, merge
from grader.gradebook.statements import now
from grader.marking import Conflict, regrades
from grader.messages import label, msg
from grader.results import Choice
from grader.scoring import (
    BETTER_COPY,
    RENAMED,
    SIMILAR_ID,
    Action,
    AskAgain,
    Choose,
    ClearCheck,
    ClearPoints,
    Close,
    Comment,
    CommentAt,
    Extend,
    FilePlace,
    GiveItem,
    Grade,
    MarkCheck,
    OpenReview,
    Release,
    SetPoints,
    TakeItem,
)
from grader.server.rights import require_publisher
from grader.server.sessions import Identity, Staff, check_csrf, text_of
from grader.support.text import unix_lines

CREDITS = {"none": 0.0, "half": 0.5, "full": 1.0}


async def _form_with_files(request: Request, _: Staff) -> AsyncIterator[FormData]:
    async with request.form(max_files=200, max_fields=2000) as form:
        check_csrf(request, form)
        yield form


FormWithFiles = Annotated[FormData, Depends(_form_with_files)]


def apply_form(book: Gradebook, who: Identity, grade: Grade, form: FormData) -> None:
    """Record what the form asks. Call it in a transaction, which a refusal then takes back."""
    moment, reason = now(), text_of(form, "reason")

    def record(actions: Sequence[Action], reason: str = "") -> None:
        own = [a for a in actions if "alone" in form or marking.sets_apart(book, grade, a)]
        for team, some in ((False, own), (True, [a for a in actions if a not in own])):
            if some:
                student, by = grade.student.id, who.name
                marking.decide(book, student, some, by=by, reason=reason, team=team, moment=moment)

    if (marks := _single_mark(book, who, grade, form)) is not None:
        record(marks)
        return
    marking.require_unchanged(book, grade, text_of(form, "version"))
    if number := number_in(form, "undo"):
        undone = marking.undo(book, grade.student.id, by=who.name, number=number)
        if any(isinstance(decision.action, Release) for decision in undone):
            require_publisher(who)
    elif number := number_in(form, "answer"):
        text, points = (text_of(form, f"{name}:{number}") for name in ("answer", "answer-points"))
        regrades.answer(book, grade.student.id, number, text, points, by=who.name)
    elif "copy" in form:
        marking.copy_partner_marks(book, grade.student.id, text_of(form, "copy"), by=who.name)
    elif text_of(form, "do") == "earlier-marks":
        marking.give_earlier_marks(book, grade.student.id, by=who.name, team="alone" not in form)
    elif "same-person" in form:
        require_publisher(who)  # the other id goes, which cannot be undone
        doubt = _doubt(grade, text_of(form, "same-person"), RENAMED, SIMILAR_ID)
        merge(book, doubt.message.args["other"], grade.student.id)
    else:
        record(list(_actions(book, who, grade, form)), reason)
        if text_of(form, "do") == "accept":  # the grade as it now stands, with what was typed
            record(marking.accepting(book.grade(grade.student.id)))


def edits(form: FormData) -> dict[str, str]:
    """The fields that the marker changed. The others must not undo a colleague's work."""
    fields = (name.removeprefix("was:") for name in form if name.startswith("was:"))
    return {f: text_of(form, f) for f in fields if text_of(form, f) != text_of(form, f"was:{f}")}


def number_in(form: FormData, name: str) -> int:
    """A whole number, or 0."""
    text = text_of(form, name)
    return int(text[:18]) if text.isdecimal() else 0


def mapping_text(names: Mapping[str, str]) -> str:
    return "\n".join(f"{ours} = {theirs}" for ours, theirs in names.items())


def _single_mark(
    book: Gradebook, who: Identity, grade: Grade, form: FormData
) -> list[Action] | None:
    """What one key does. A colleague's change to another part of the grade does not stop it."""
    do, attempt = text_of(form, "do"), number_in(form, "attempt")
    if "mark" in form:
        verdict, _, check = text_of(form, "mark").partition(":")
        marking.require_same_mark(grade, check, attempt, text_of(form, f"seen:{check}"))
        if verdict in CREDITS:
            return [MarkCheck(check, CREDITS[verdict])]
        return [ClearCheck(check)] if marking.check_of(grade, check).by_staff else []
    if not ("give" in form or "take" in form or do in ("add-item", "comment-at", "comment")):
        return None
    if attempt != grade.attempt:
        raise Conflict(msg("marking.conflict"))
    if do == "comment":
        if unix_lines(text_of(form, "was:comment")) != grade.comment:
            raise Conflict(msg("marking.conflict"))
        return [Comment(text_of(form, "comment"))] if "comment" in edits(form) else []
    if "take" in form:
        return [TakeItem(number_in(form, "take"))]
    if "give" in form:
        return [GiveItem(number_in(form, "give"))]
    if do == "add-item":
        fields = (text_of(form, f"item-{name}") for name in ("part", "points", "text"))
        return [GiveItem(marking.add_item(book, *fields, by=who.name).number)]
    try:
        place = msgspec.json.decode(text_of(form, "place"), type=FilePlace)
    except msgspec.DecodeError:
        raise UserError(msg("marking.no-such-place")) from None
    return [CommentAt(text_of(form, "place-text"), place)]


def _actions(book: Gradebook, who: Identity, grade: Grade, form: FormData) -> Iterator[Action]:
    do = text_of(form, "do")
    if place := number_in(form, "use-attempt"):
        yield marking.attempt_from(book, grade.student.id, place)
    elif "keep" in form:
        yield from map(Close, text_of(form, "keep").split())
    elif "ask" in form:
        yield AskAgain(_doubt(grade, text_of(form, "ask")).key)
    elif "other-copy" in form and (attempt := book.attempt(grade.attempt)):
        files = _doubt(grade, text_of(form, "other-copy"), BETTER_COPY).message.args["others"]
        yield Choose(Choice(tuple(files), attempt.choice.names))
    elif "clear" in form:
        yield from marking.clearing(grade, _doubt(grade, text_of(form, "clear")).parts)
    elif do == "release":
        require_publisher(who)
        yield Release()
    elif do == "regrade" and (attempt := book.attempt(grade.attempt)):
        pairs = [line for line in text_of(form, "names").splitlines() if line.strip()]
        choice = marking.choice_from(book, grade, [str(f) for f in form.getlist("file")], pairs)
        if choice == attempt.choice:
            book.requeue([attempt])
        else:
            yield Choose(choice)
    else:
        yield from _typed(grade, edits(form))


def _typed(grade: Grade, changed: Mapping[str, str]) -> Iterator[Action]:
    for part in (*grade.parts, ""):
        if text := changed.get(f"points:{part}"):
            yield SetPoints(marking.points_from(text, marking.maximum_of(grade, part)), part)
        elif text is not None:
            yield ClearPoints(part)
    for check in grade.checks:
        if text := changed.get(f"check:{check}"):
            yield marking.check_mark_from(grade, check, text)
        elif text is not None:
            yield ClearCheck(check)
    if "comment" in changed:
        yield Comment(changed["comment"])
    if "due" in changed:
        yield Extend(marking.date_from(changed["due"]))


def _doubt(grade: Grade, key: str, *kinds: str) -> OpenReview:
    for doubt in grade.doubts:
        if doubt.key == key and (not kinds or doubt.kind in kinds):
            return doubt
    raise UserError(msg("marking.no-such-review", student=label(grade.student), key=key[:200]))
