"""What a grade has to say in the margin of the work: its proposals, slips and errors."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from grader.messages.wording import CELL_LABEL
from grader.results import Message, Picture, Quote, Record, msg
from grader.scoring import Grade
from grader.viewing.model import Highlight, Wanted


class MarginNote(Record, frozen=True):
    highlight: Highlight
    kind: Literal["proposal", "slip", "error"]
    label: Message
    checks: tuple[str, ...] = ()
    """Choosing one of these on the desk scrolls to it."""
    flags: tuple[Message, ...] = ()
    needs_label: bool = True
    """False where the titles of its checks say all."""
    mended: str = ""
    """For a slip: the lines that the edit changes, as they then read."""
    beside_picture: bool = False
    """It quotes words about a picture. They may be in the picture, so need not be found."""


def notes_of(grade: Grade) -> list[MarginNote]:
    """Numbered from 1. What several checks say of one place is said once."""
    merged: dict[object, MarginNote] = {}
    for note in (*_slips(grade), *_outcomes(grade)):
        key = note.highlight, note.kind, "" if note.kind == "proposal" else repr(note.label)
        first = merged.setdefault(key, note)
        merged[key] = replace(
            first,
            checks=tuple(dict.fromkeys(first.checks + note.checks)),
            beside_picture=first.beside_picture and note.beside_picture,
            flags=(*first.flags, *(flag for flag in note.flags if flag not in first.flags)),
        )
    return [
        replace(note, highlight=replace(note.highlight, number=number))
        for number, note in enumerate(merged.values(), 1)
    ]


def wanted_by(grade: Grade) -> Wanted:
    graded_files = grade.result.graded_files if grade.result else ()
    return Wanted(tuple(note.highlight for note in notes_of(grade)), graded_files)


def file_and_cell(label: str) -> tuple[str, int]:
    """What `cell_label` was given, or the name of a script and 0."""
    in_cell = CELL_LABEL.fullmatch(label)
    return (in_cell[1], int(in_cell[2])) if in_cell else (label, 0)


def _slips(grade: Grade) -> Iterator[MarginNote]:
    for priced in grade.slips:
        slip = priced.slip
        written = {line.text for line in slip.lines}
        yield MarginNote(
            Highlight(0, slip.file, cell=slip.cell, line=slip.line),
            "slip",
            msg(f"viewing.slip.{slip.kind}", cost=round(priced.cost, 2)),
            tuple(slip.without),
            mended="\n".join(line.text for line in slip.mended if line.text not in written),
        )


def _outcomes(grade: Grade) -> Iterator[MarginNote]:
    for outcome in grade.result.outcomes if grade.result else ():
        checks = (outcome.check,)
        if (raised := outcome.raised) and raised.file and raised.line:
            file, cell = file_and_cell(raised.file)
            label = msg("viewing.raises", type=raised.type)
            yield MarginNote(
                Highlight(0, file, cell=cell, line=raised.line), "error", label, checks
            )
        has_picture = any(isinstance(shown, Picture) and shown.file for shown in outcome.exhibits)
        for shown in outcome.exhibits:
            if not (isinstance(shown, Quote | Picture) and shown.file):
                continue
            at = Highlight(0, shown.file, page=shown.page, cell=shown.cell)
            if isinstance(shown, Quote):
                at = replace(at, text=shown.text, heading=shown.heading)
            else:
                at = replace(at, box=shown.box, fingerprint=shown.fingerprint)
            needs_label = isinstance(shown, Picture) or shown.for_staff
            note = MarginNote(at, "proposal", shown.label, checks, shown.flags, needs_label)
            yield replace(note, beside_picture=has_picture and isinstance(shown, Quote))
