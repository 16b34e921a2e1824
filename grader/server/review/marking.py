"""From the desk's forms to decisions."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from starlette.datastructures import FormData

from grader.gradebook import Gradebook, closing
from grader.results import Choice, msg
from grader.scoring import Action, ClearPoints, Comment, Extend, Grade, SetPoints
from grader.server.refusals import Refused
from grader.server.review.shared import points_in
from grader.server.sessions import text_of
from grader.settings.code import Code


def team_version(book: Gradebook, grade: Grade) -> str:
    """A decision is for the whole team, so a change to any member's grade outdates the page."""
    team = book.grades([grade.student.id, *(partner.id for partner in grade.partners)])
    return " ".join(str(member.version) for member in team)


def edits(form: FormData) -> dict[str, str]:
    """The fields that the marker changed. The others must not undo a colleague's work."""
    fields = (name.removeprefix("was:") for name in form if name.startswith("was:"))
    return {f: text_of(form, f) for f in fields if text_of(form, f) != text_of(form, f"was:{f}")}


def actions_of(grade: Grade, form: FormData) -> Iterator[Action]:
    changed = edits(form)
    for part in (*grade.parts, ""):
        if f"points:{part}" in changed:
            points = points_in(form, f"points:{part}")
            yield ClearPoints(part) if points is None else SetPoints(points, part)
    if "comment" in changed:
        yield Comment(changed["comment"])
    if "due" in changed:
        yield Extend(_date(changed["due"]))
    if text_of(form, "do") == "accept":
        yield from closing(grade)
    else:
        yield from (close for close in closing(grade) if close.key in form.getlist("close"))


def _date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise Refused(422, msg("review.not-a-date", text=text[:40])) from None


def choice_of(form: FormData, code: Code, present: tuple[str, ...]) -> Choice:
    files = tuple(str(name) for name in form.getlist("file"))
    if absent := [name for name in files if present and name not in present]:
        raise Refused(422, msg("review.no-such-file", name=absent[0][:200]))
    names = {}
    for line in filter(str.strip, text_of(form, "names").splitlines()):
        ours, _, theirs = map(str.strip, line.partition("="))
        if not theirs or ours.partition(".")[0] not in code.names:
            raise Refused(422, msg("review.bad-mapping", line=line[:100], names=code.names))
        names[ours] = theirs
    return Choice(files, names)


def mapping_text(names: Mapping[str, str]) -> str:
    return "\n".join(f"{ours} = {theirs}" for ours, theirs in names.items())
