"""What `grader lti status` prints."""

from collections import Counter
from collections.abc import Iterator

from grader import systems
from grader.course.book import CourseBook
from grader.gradebook import Gradebook, outgoing
from grader.gradebook.ledger import retry_of
from grader.gradebook.lti import TOTAL, Activity, activities, courses, platforms, students_in
from grader.gradebook.statements import now
from grader.lms.lti.activities import risks_typed_grades
from grader.lms.lti.dialects import dialects
from grader.lms.lti.tool import Tool
from grader.scoring import is_released

PAGES = {
    "Tool and redirection address": "launch",
    "Login address": "login",
    "Public key set": "jwks",
    "Content selection (deep linking)": "select",
}


def describe(book: Gradebook, address: str) -> Iterator[str]:
    """`book` is a lone lab's, or a course's."""
    tool = Tool.of(book, address)
    pages = PAGES | {
        f"Settings for a {systems.titles()[name]} key": f"{name}.json"
        for name, dialect in dialects().items()
        if dialect.settings
    }
    yield from (f"{label:<34}{tool.url(page)}" for label, page in pages.items())
    yield ""
    if not platforms(book):
        yield "No LMS is registered: use `grader lti invite` or `grader lti add`."
    for platform in platforms(book):
        yield f"Platform {platform.id}: {platform.issuer}, client {platform.client_id}"
        connected = [course for course in courses(book) if course.platform == platform.id]
        if not connected:
            yield "  No course is connected: use `grader lti key`."
        for course in connected:
            yield f"  Course {course.id}: {course.title}"
            for activity in activities(book):
                if activity.course == course.id:
                    yield f"    {activity.title}: {_of_activity(book, activity)}"


def _of_activity(home: Gradebook, activity: Activity) -> str:
    students = list(students_in(home, activity))
    if not isinstance(home, CourseBook):
        return _summary(home, activity, students)
    if activity.lab == TOTAL:
        return f"the total; {_summary(home, activity, students)}"
    if column := home.table.columns.get(activity.lab):
        own_ids = list(map(column.own_id, students))
        return f"{activity.lab}; {_summary(column.book, activity, own_ids)}"
    return "opens no lab of the course, and takes no grades"


def _summary(book: Gradebook, activity: Activity, students: list[str]) -> str:
    if not activity.line_item:
        return "takes no grades"
    if risks_typed_grades(activity):
        return "takes no grades until the LMS lets the tool read its results"
    settings = book.rubric.settings
    counts: Counter[str] = Counter()
    for owed in outgoing(book, activity.destination, students, follow_attempts=True):
        if owed.status == "held":
            counts["in review" if owed.grade.reviews else "without a grade"] += 1
        elif owed.status in ("same", "changed"):
            counts["sent" if owed.status == "same" else "changed since sent"] += 1
        elif retry_of(book, activity.destination, owed.grade.student.id).trouble:
            counts["failed (see the Publish page)"] += 1
        else:
            counts["to send" if is_released(settings, owed.grade, now()) else "not released"] += 1
    listed = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return listed or "no student yet"
