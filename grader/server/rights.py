"""What one member of staff may see and do. Every staff route asks here.

Instructors see everyone, and markers their share. Staff who come from a course of an LMS see no
student outside it, and its markers see all of it until the work is shared out. Someone who is out
of sight is refused just as someone who does not exist.
"""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

from fastapi import Depends
from msgspec.structs import replace

from grader.gradebook.lti import activities, courses
from grader.gradebook.staff import Member, members
from grader.marking.regrades import RoutedRequest, waiting_requests
from grader.marking.rulings import keeping_rulings
from grader.marking.sharing import plan_of, students_for, update_shares
from grader.marking.staff import active_members
from grader.results import Author, msg
from grader.scoring import Grade
from grader.server.refusals import Refused
from grader.server.sessions import Identity, Staff
from grader.server.site import Site, TheSite


def visible_grades(site: Site, who: Identity) -> dict[str, Grade]:
    """The grades in brief of the students whom this person sees, by id."""
    if who.marker:
        update_shares(site.shared_lab)
    grades, students = site.roll.grades(), students_in_sight(site, who)
    if students is None:
        return grades
    seen = as_seen(site, who, (grade for student, grade in grades.items() if student in students))
    return {grade.student.id: grade for grade in seen}


def as_seen(site: Site, who: Identity, grades: Iterable[Grade]) -> Iterable[Grade]:
    """Where marking is anonymous, pseudonyms stand for the names, so that lists follow their order.

    The ids stay real until a page is drawn.
    """
    if not is_anonymous(site, who):
        return grades
    pseudonyms = site.pseudonyms().of_student

    def renamed(person: Author) -> Author:
        return Author(person.id, pseudonyms.get(person.id, ""))

    return (
        replace(grade, student=renamed(grade.student), partners=tuple(map(renamed, grade.partners)))
        for grade in grades
    )


def sees(site: Site, who: Identity, *students: str) -> bool:
    """Whether this person sees any of these students."""
    in_sight = students_in_sight(site, who)
    return in_sight is None or not in_sight.isdisjoint(students)


def students_in_sight(site: Site, who: Identity) -> set[str] | None:
    """The ids of the students whom this person sees. None for everyone."""
    course = None if who.course is None else site.shared_lab.students_of(who.course)
    if not who.marker or (course is not None and not plan_of(site.book, active_members(site.home))):
        return course
    share = students_for(site.book, who.member, who.name)
    return share if course is None else share & course


def is_anonymous(site: Site, who: Identity) -> bool:
    """Whether students' names are hidden from this person."""
    return who.marker and site.rubric.settings.policy.anonymous_marking


def requests_for(site: Site, who: Identity) -> list[RoutedRequest]:
    """The open regrade requests that this person is shown: a marker's own, an instructor's all."""
    in_sight = students_in_sight(site, who)
    return [
        routed
        for routed in waiting_requests(site.book, active_members(site.home))
        if in_sight is None or routed.student in in_sight
        if not who.marker or (routed.recipient and routed.recipient.id == who.member)
    ]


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


def within_rights(site: Site, who: Identity, grade: Grade) -> AbstractContextManager[None]:
    """For a block that decides about this student. A marker may not overturn a ruling in it."""
    if not who.marker:
        return nullcontext()
    markers = {who.name, *(m.name for m in members(site.home) if m.role == "marker")}
    return keeping_rulings(site.book, grade, markers)


def require_whole_class(who: Identity) -> None:
    """Refuse those who may not decide for every course at once."""
    require_publisher(who)
    if who.course is not None:
        raise Refused(403, msg("review.owner-only"))


def may_organise(site: Site, who: Identity) -> bool:
    """Whether this person may invite staff and share work out, which concerns every LMS course."""
    return not who.marker and (who.course is None or len(courses(site.home)) == 1)


def may_manage(who: Identity, member: Member) -> bool:
    """An instructor of one LMS course gets no hold on a member who sees more than that course."""
    return who.course in (None, member.course)


def _organiser(site: TheSite, who: Staff) -> Identity:
    if not may_organise(site, who):
        raise Refused(403, msg("staff.instructors-only" if who.marker else "review.owner-only"))
    return who


def _with_names(site: TheSite, who: Staff) -> Identity:
    if is_anonymous(site, who):
        raise Refused(403, msg("staff.needs-names"))
    return who


async def _publisher(who: Staff) -> Identity:
    require_publisher(who)
    return who


Publisher = Annotated[Identity, Depends(_publisher)]
Organiser = Annotated[Identity, Depends(_organiser)]
SeesNames = Annotated[Identity, Depends(_with_names)]
