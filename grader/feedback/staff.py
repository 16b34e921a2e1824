"""What staff pages point to: a student's staff page, and the commands that settle a review."""

import re
from collections.abc import Iterable

from grader.results import CodeLine, Exhibit, Message, MistakeInfo, Picture, Quote, Rubric, Slip
from grader.scoring import (
    BETTER_COPY,
    OLDER,
    READ_AGAIN,
    RENAMED,
    UNCONFIRMED,
    UNMARKED,
    Grade,
    OpenReview,
    file_stem,
)

REPLACE = "--replace PATH --reason WHY"
REMEDIES = {
    "intake": (REPLACE,),
    "loading": ("--use-file FILE", "--map NAME=THEIRS", REPLACE),
    "documents": (REPLACE,),
    OLDER: ("--use-attempt N",),
    READ_AGAIN: ("--use-attempt N",),
    RENAMED: ("--was OLD_ID",),
}
"""By the kind of doubt, or else by the stage that raised it."""


def staff_path(grade: Grade) -> str:
    """From the output folder. It is outside `feedback/`, all of which may be sent to students."""
    return f"staff/{file_stem(grade.student.id)}.html"


def mistakes_of(rubric: Rubric, grade: Grade) -> list[MistakeInfo]:
    """The catalogued mistakes that were diagnosed in a student's code."""
    found = grade.result.diagnoses if grade.result else ()
    return [rubric.mistakes[each.mistake] for each in found if each.mistake in rubric.mistakes]


def flags_of(exhibits: Iterable[Exhibit]) -> list[Message]:
    """What a marker should know of these passages and pictures, each fact once."""
    flags = (
        flag for shown in exhibits if isinstance(shown, Quote | Picture) for flag in shown.flags
    )
    return list({repr(flag): flag for flag in flags}.values())


def marked_lines(slip: Slip) -> list[list[CodeLine]]:
    """A slip's marked lines before and after its edit, moved left together to fit a column."""
    sides = [[line for line in side if line.mark] or side for side in (slip.lines, slip.mended)]
    lines = [line for side in sides for line in side]
    indents = (len(line.text) - len(line.text.lstrip()) for line in lines)
    # A mark may be on the indentation itself.
    cut = min([*indents, *(line.mark[0] for line in lines if line.mark)], default=0)

    def moved(line: CodeLine) -> CodeLine:
        mark = (line.mark[0] - cut, line.mark[1] - cut) if line.mark else None
        return CodeLine(line.number, line.text[cut:], mark)

    return [[moved(line) for line in side] for side in sides]


def desk_command(folder: str) -> str:
    return f"grader review {_folder(folder)}"


def remedies(folder: str, student: str, review: OpenReview) -> list[str]:
    """The commands that could put right what a doubt is about. Closing it accepts the loss."""
    if not review.is_doubt:
        return []
    stage = review.kind.partition(".")[0]
    part = f"--part {_word(review.parts[0], 'PART')} " if len(review.parts) == 1 else ""
    options = [*REMEDIES.get(review.kind, REMEDIES.get(stage, ()))]
    if review.kind == BETTER_COPY:
        files = review.message.args["others"]
        options = [" ".join(f"--use-file {_word(file, 'FILE')}" for file in files)]
    options.append(f"{part}--points N --reason WHY")
    start = f"grader adjust {_folder(folder)} {_word(student, 'STUDENT')}"
    return [f"{start} {option}" for option in options]


def settling_command(folder: str, student: str | None, review: OpenReview) -> str:
    """Without a student, it settles the like reviews of the whole class."""
    if review.kind == UNMARKED:
        options = ["--part", _word(review.parts[0], "PART"), "--points N --reason WHY"]
    elif review.kind == UNCONFIRMED:
        options = ["--confirm", _word(review.parts[0], "PART")]
    else:
        options = ["--close", _word(review.kind, "KIND")]
    who = [] if student is None else [_word(student, "STUDENT")]
    return " ".join(["grader adjust", _folder(folder), *who, *options])


def _folder(folder: str) -> str:
    return _word(folder.replace("\\", "/"), "DIR")


def _word(text: str, placeholder: str) -> str:
    """Quoted so that sh, cmd and PowerShell all read it as text, or else left for staff to type."""
    if re.fullmatch(r"[\w./][\w./:@+-]*", text):
        return text
    return f'"{text}"' if re.fullmatch(r"[\w./][\w./:@+ '’(),~-]*", text) else placeholder
