"""The three pages. Each is whole in one file."""

from collections.abc import Iterable, Sequence

from grader.feedback.overview import Overview, overview_of
from grader.feedback.rendering import load, render
from grader.feedback.student import Feedback
from grader.feedback.words import Words
from grader.results import Message, Rubric
from grader.scoring import Grade
from grader.settings import Language


def student_page(
    rubric: Rubric,
    grade: Grade,
    language: Language | None = None,
    *,
    self_check: bool = False,
    facts: Sequence[Message] = (),
    request_form: str = "",
) -> str:
    """Holds nothing that is for staff only. `facts` go under the title.

    `request_form` is the address at which the student can question the grade.
    """
    feedback = Feedback(rubric, grade, self_check=self_check)
    context = {"feedback": feedback, "facts": facts, "request_form": request_form}
    return render("student.html", Words.of(rubric, language), **context)


def load_student_page() -> None:
    """Load its templates ahead of time, which is the slow part of drawing the first page."""
    load("student.html", "layout.html", "macros/feedback.html")


def staff_page(
    rubric: Rubric, grade: Grade, language: Language | None = None, *, folder: str = "DIR"
) -> str:
    """The rubric of the student's desk, without its controls. Links start from `staff_path`."""
    feedback = Feedback(rubric, grade, for_staff=True)
    return render("staff.html", Words.of(rubric, language), feedback=feedback, folder=folder)


def class_page(
    rubric: Rubric,
    grades: Iterable[Grade] | Overview,
    language: Language | None = None,
    *,
    folder: str = "DIR",
) -> str:
    """For staff. `folder` is the output folder, as it is to be typed in commands."""
    overview = overview_of(rubric, grades)
    return render("class.html", Words.of(rubric, language), overview=overview, folder=folder)
