"""Where each student's grade goes: the column of every activity from which they have launched."""

from grader.gradebook import Gradebook
from grader.gradebook.lti import Activity, add_student, save_activity
from grader.lms.lti.claims import RESULTS, SCORE, Launch
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.handshake import LtiRefusal
from grader.results import Author, msg
from grader.support.http import is_secure


def note_launch(book: Gradebook, course: int, launch: Launch, person: Author, lab: str) -> Activity:
    """Keep what the way back needs, as of the latest launch. A student gets a row, as `person`."""
    assert launch.activity
    grading, column = launch.grading, launch.grading.lineitem or ""
    with book.transaction():
        activity = save_activity(
            book,
            course,
            link=launch.activity.id,
            title=launch.activity.title or launch.activity.id,
            family=launch.product.family,
            line_item=column if SCORE in grading.scope and is_secure(column) else "",
            scopes=" ".join(grading.scope),
            lab=lab,
        )
        if launch.role == "student":
            if book.forgotten([person.id]):
                raise LtiRefusal(403, msg("server.forgotten"))
            book.enrol([person])
            add_student(book, activity, person.id, launch.sub)
    return activity


def risks_typed_grades(activity: Activity) -> bool:
    """Whether a score could replace a grade typed in the LMS, with no way to look first."""
    may_look = RESULTS in activity.scopes.split()
    return not may_look and not dialect_of(activity.family).keeps_typed_grades
