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
from grader.messages import tell
from grader.scoring import is_released

PAGES = ("launch", "login", "jwks", "select")


def describe(book: Gradebook, address: str) -> Iterator[str]:
    """`book` is a lone lab's, or a course's."""
    tool = Tool.of(book, address)
    pages = {tell(f"lti-status.{page}"): page for page in PAGES} | {
        tell("lti-status.settings", lms=systems.titles()[name]): f"{name}.json"
        for name, dialect in dialects().items()
        if dialect.settings
    }
    width = max(map(len, pages)) + 2
    yield from (f"{label:<{width}}{tool.url(page)}" for label, page in pages.items())
    yield ""
    if not platforms(book):
        yield tell("lti-status.no-lms")
    for platform in platforms(book):
        yield tell(
            "lti-status.platform",
            number=platform.id,
            issuer=platform.issuer,
            client=platform.client_id,
        )
        connected = [course for course in courses(book) if course.platform == platform.id]
        if not connected:
            yield "  " + tell("lti-status.no-course")
        for course in connected:
            yield "  " + tell("lti-status.course", number=course.id, title=course.title)
            for activity in activities(book):
                if activity.course == course.id:
                    state = _of_activity(book, activity)
                    yield "    " + tell("line.named", name=activity.title, value=state)


def _of_activity(home: Gradebook, activity: Activity) -> str:
    students = list(students_in(home, activity))
    if not isinstance(home, CourseBook):
        return _summary(home, activity, students)
    if activity.lab == TOTAL:
        return tell("lti-status.total", summary=_summary(home, activity, students))
    if column := home.table.columns.get(activity.lab):
        own_ids = list(map(column.own_id, students))
        return f"{activity.lab}; {_summary(column.book, activity, own_ids)}"
    return tell("lti-status.no-lab")


def _summary(book: Gradebook, activity: Activity, students: list[str]) -> str:
    if not activity.line_item:
        return tell("lti-status.no-grades")
    if risks_typed_grades(activity):
        return tell("lti-status.cannot-read")
    settings = book.rubric.settings
    counts: Counter[str] = Counter()
    for owed in outgoing(book, activity.destination, students, follow_attempts=True):
        if owed.status == "held":
            counts[
                tell("lti-status.in-review") if owed.grade.reviews else tell("lti-status.no-grade")
            ] += 1
        elif owed.status in ("same", "changed"):
            counts[
                tell("lti-status.sent") if owed.status == "same" else tell("lti-status.changed")
            ] += 1
        elif retry_of(book, activity.destination, owed.grade.student.id).trouble:
            counts[tell("lti-status.failed")] += 1
        else:
            counts[
                tell("lti-status.to-send")
                if is_released(settings, owed.grade, now())
                else tell("lti-status.not-released")
            ] += 1
    listed = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return listed or tell("lti-status.nobody")
