"""What staff pages point to: a student's staff page, and the command that settles a review."""

import re

from grader.scoring import UNMARKED, Grade, OpenReview, file_stem


def staff_path(grade: Grade) -> str:
    """From the output folder. It is outside `feedback/`, all of which may be sent to students."""
    return f"staff/{file_stem(grade.student.id)}.html"


def settling_command(folder: str, student: str, review: OpenReview) -> str:
    if review.kind == UNMARKED:
        options = ["--part", review.parts[0], "--points", "N", "--reason", "WHY"]
    else:
        options = ["--close", review.kind]
    folder = _word(folder.replace("\\", "/"), "DIR")
    return " ".join(["grader adjust", folder, _word(student, "STUDENT"), *options])


def _word(text: str, placeholder: str) -> str:
    """Quoted so that sh, cmd and PowerShell all read it as text, or else left for staff to type."""
    if re.fullmatch(r"[\w./][\w./:@+-]*", text):
        return text
    return f'"{text}"' if re.fullmatch(r"[\w./][\w./:@+ '’(),~-]*", text) else placeholder
