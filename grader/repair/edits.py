"""An edit of the student's text, and what several of them make of it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

Texts = Mapping[str, str]
"""The code of each script and cell, by what tracebacks call it."""


class Splice(NamedTuple):
    """Puts `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class CodeEdit(NamedTuple):
    file: str
    splices: tuple[Splice, ...]
    """They do not overlap. The first is where the slip is."""
    kind: Literal["typing", "other"]
    change: str
    """Its sort, which has the message `slips.change.<change>`."""
    rarity: float
    """Edits are tried from the least rare. Each 1 more is about half as likely."""
    sure: bool = False
    """The text cannot be right as it is, as with a name that nothing defines."""
    reloads: bool = False
    """It is outside any function's own code, so the files must be loaded anew to try it."""
    twin: Hashable = None
    """Equal for the same edit in other statements. A slip that was copied is one slip."""
    marks: tuple[tuple[int, int], ...] = ()
    """Where to point, if not at the splices."""
    is_long: bool = False
    """It has one fixed form or copies their own statement, so it may add more than other edits."""


def spliced(text: str, splices: Iterable[Splice], offset: int = 0) -> str:
    """`offset` is where `text` starts, in the text that the splices count in."""
    for start, end, new in sorted(splices, reverse=True):
        text = text[: start - offset] + new + text[end - offset :]
    return text


def edited(texts: Texts, edits: Iterable[CodeEdit]) -> dict[str, str]:
    """Each edit counts in the text that those before it have made."""
    result = dict(texts)
    for edit in edits:
        result[edit.file] = spliced(result[edit.file], edit.splices)
    return result


def before(edit: CodeEdit, position: int) -> int:
    """Where a position was before the edit. One inside new text goes to the start of the old."""
    shift = 0
    for start, end, text in sorted(edit.splices):
        if position <= start + shift:
            break
        if position < start + shift + len(text):
            return start
        shift += len(text) - (end - start)
    return position - shift


def after(splices: Iterable[Splice], position: int) -> int:
    """Where a position is after the splices."""
    return position + sum(len(s.text) - (s.end - s.start) for s in splices if s.start < position)


def without(edits: Sequence[CodeEdit], index: int) -> list[CodeEdit]:
    """The edits but one, and but any later one that changes what that one wrote."""
    kept, gone = list(edits[:index]), edits[index]
    for number, edit in enumerate(edits[index + 1 :], index + 1):
        if edit.file != gone.file:
            kept.append(edit)
            continue
        written = [(after(gone.splices, s.start), len(s.text)) for s in gone.splices]
        if any(s.start < at + size and at < s.end for s in edit.splices for at, size in written):
            return kept + [later for later in edits[number:] if later.file != gone.file]
        moved = tuple(Splice(before(gone, s), before(gone, e), t) for s, e, t in edit.splices)
        marks = tuple((before(gone, start), before(gone, end)) for start, end in edit.marks)
        kept.append(edit._replace(splices=moved, marks=marks))
        starts = [after(moved, each.start) for each in gone.splices]
        pairs = zip(starts, gone.splices, strict=True)
        gone = gone._replace(splices=tuple(Splice(at, at + e - s, t) for at, (s, e, t) in pairs))
    return kept


def joined(texts: Texts, first: CodeEdit, second: CodeEdit) -> CodeEdit | None:
    """Two edits in a row as one, if all that they change is on one line."""
    if first.file != second.file:
        return None
    old, new = texts[first.file], edited(texts, [first, second])[first.file]
    head, tail = shared_ends(old, new)
    splice = Splice(head, len(old) - tail, new[head : len(new) - tail])
    if "\n" in old[splice.start : splice.end] + splice.text:
        return None
    worse = first if first.kind == "other" or second.kind == "typing" else second
    return worse._replace(splices=(splice,), marks=())


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two texts have in common at their start, and then at their end."""

    def shared(one: str, other: str) -> int:
        pairs = enumerate(zip(one, other, strict=False))
        return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))

    head = shared(old, new)
    return head, shared(old[head:][::-1], new[head:][::-1])
