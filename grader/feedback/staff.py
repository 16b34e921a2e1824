"""What staff pages point to: a student's staff page, and the command that settles a review."""

import shlex

from grader.scoring import UNMARKED, Grade, OpenReview, file_stem


def staff_path(grade: Grade) -> str:
    """From the output folder. It is outside `feedback/`, all of which may be sent to students."""
    return f"staff/{file_stem(grade.student.id)}.html"


def settling_command(folder: str, student: str, review: OpenReview) -> str:
    if review.kind == UNMARKED:
        options = ["--part", review.parts[0], "--points", "N", "--reason", "WHY"]
    else:
        options = ["--close", review.kind]
    # After `--`, an id that starts with a dash is not taken for an option.
    words = [*options, "--", student] if student.startswith("-") else [student, *options]
    return shlex.join(["grader", "adjust", folder, *words])
