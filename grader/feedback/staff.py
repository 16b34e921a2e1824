"""What staff pages point to: a student's staff page, and the command that settles a review."""

import re

from grader.scoring import UNCONFIRMED, UNMARKED, Grade, OpenReview, file_stem


def staff_path(grade: Grade) -> str:
    """From the output folder. It is outside `feedback/`, all of which may be sent to students."""
    return f"staff/{file_stem(grade.student.id)}.html"


def settling_command(folder: str, student: str | None, review: OpenReview) -> str:
    """Without a student, it settles the like reviews of the whole class."""
    if review.kind == UNMARKED:
        options = ["--part", _word(review.parts[0], "PART"), "--points N --reason WHY"]
    elif review.kind == UNCONFIRMED:
        options = ["--confirm", _word(review.parts[0], "PART")]
    else:
        options = ["--close", _word(review.kind, "KIND")]
    who = [] if student is None else [_word(student, "STUDENT")]
    return " ".join(["grader adjust", _word(folder.replace("\\", "/"), "DIR"), *who, *options])


def _word(text: str, placeholder: str) -> str:
    """Quoted so that sh, cmd and PowerShell all read it as text, or else left for staff to type."""
    if re.fullmatch(r"[\w./][\w./:@+-]*", text):
        return text
    return f'"{text}"' if re.fullmatch(r"[\w./][\w./:@+ '’(),~-]*", text) else placeholder
