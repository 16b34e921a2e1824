"""What one member of staff may see and do. Every staff route asks here.

Staff who come from a course of an LMS see that course's students, and no others. Those who sign in
with the server's password or link see everyone. Someone who is out of sight is refused just as
someone who does not exist.
"""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends

from grader.gradebook.lti import activities, students_of
from grader.results import msg
from grader.scoring import Grade
from grader.server.refusals import Refused
from grader.server.sessions import Identity, Staff
from grader.server.site import Site


def visible_grades(site: Site, who: Identity) -> dict[str, Grade]:
    """The grades in brief of the students whom this person sees, by id."""
    grades = site.roll.grades()
    if who.course is None:
        return grades
    students = students_of(site.home, who.course)
    return {student: grade for student, grade in grades.items() if student in students}


def sees(site: Site, who: Identity, *students: str) -> bool:
    """Whether this person sees any of these students."""
    return who.course is None or not students_of(site.home, who.course).isdisjoint(students)


def only_visible(site: Site, who: Identity, by_student: Mapping[str, str]) -> dict[str, str]:
    """What a form says of each student, less those whom this person does not see."""
    grades = visible_grades(site, who)
    return {student: value for student, value in by_student.items() if student in grades}


def sees_destination(site: Site, who: Identity, destination: str) -> bool:
    """Whether this person sees what goes to a destination: a course's staff see its columns."""
    if who.course is None:
        return True
    return any(
        (a.course, a.destination) == (who.course, destination) for a in activities(site.home)
    )


def require_publisher(who: Identity) -> None:
    """Refuse a marker, who does not release results or decide what goes to an LMS."""
    if who.marker:
        raise Refused(403, msg("lti.markers-do-not-publish"))


def require_whole_class(who: Identity) -> None:
    """Refuse those who may not decide for every course at once."""
    require_publisher(who)
    if who.course is not None:
        raise Refused(403, msg("review.owner-only"))


async def _publisher(who: Staff) -> Identity:
    require_publisher(who)
    return who


Publisher = Annotated[Identity, Depends(_publisher)]
