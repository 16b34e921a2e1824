"""Makes a member of staff of whoever an LMS launches as one."""

from msgspec.structs import replace

from grader.gradebook import Gradebook
from grader.gradebook.staff import Role
from grader.lms.lti import registry
from grader.lms.lti.claims import Launch
from grader.marking.staff import launched
from grader.results import msg
from grader.server.refusals import Refused
from grader.server.sessions import Identity


def as_member(home: Gradebook, visitor: Identity, course: int, launch: Launch) -> Identity:
    """The visitor, with their rights in this course. One who was removed is refused."""
    marker = registry.only_marks(home, course, launch)
    role: Role = "marker" if marker else "instructor"
    member = launched(home, launch.person, launch.email or "", role, course)
    if member.removed:
        raise Refused(403, msg("staff.was-removed"))
    return replace(
        visitor, course=course, marker=marker, member=member.id, generation=member.generation
    )
