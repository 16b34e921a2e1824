"""From the desk's forms to decisions."""

from collections.abc import Iterator, Mapping

from starlette.datastructures import FormData

from grader.marking import closings, date_from, maximum_of, points_from
from grader.scoring import Action, ClearPoints, Comment, Extend, Grade, SetPoints
from grader.server.sessions import text_of


def edits(form: FormData) -> dict[str, str]:
    """The fields that the marker changed. The others must not undo a colleague's work."""
    fields = (name.removeprefix("was:") for name in form if name.startswith("was:"))
    return {f: text_of(form, f) for f in fields if text_of(form, f) != text_of(form, f"was:{f}")}


def actions_of(grade: Grade, form: FormData) -> Iterator[Action]:
    changed = edits(form)
    for part in (*grade.parts, ""):
        if text := changed.get(f"points:{part}"):
            yield SetPoints(points_from(text, maximum_of(grade, part)), part)
        elif text is not None:
            yield ClearPoints(part)
    if "comment" in changed:
        yield Comment(changed["comment"])
    if "due" in changed:
        yield Extend(date_from(changed["due"]))
    accepted, ticked = text_of(form, "do") == "accept", form.getlist("close")
    yield from (close for close in closings(grade) if accepted or close.key in ticked)


def mapping_text(names: Mapping[str, str]) -> str:
    return "\n".join(f"{ours} = {theirs}" for ours, theirs in names.items())
