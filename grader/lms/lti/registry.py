"""Whom the server trusts: registered platforms, and the courses connected to this gradebook."""

import hashlib
import secrets
import time

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook import lti as stored
from grader.gradebook.lti import ConnectedCourse, Platform, Purpose
from grader.lms.lti.claims import Launch
from grader.lms.lti.dialects import dialect_of
from grader.messages import msg
from grader.support.http import is_secure

CODE_DAYS = 7
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def find_platform(book: Gradebook, issuer: str, client_id: str) -> Platform | None:
    """The platform of this issuer and client id. The id may be empty if the issuer has only one."""
    known = stored.platforms(book)
    found = [p for p in known if p.issuer == issuer and client_id in ("", p.client_id)]
    return found[0] if len(found) == 1 else None


def check_addresses(*addresses: str) -> None:
    for address in addresses:
        if not is_secure(address):
            raise UserError(msg("lti-command.not-https", address=address))


def add_platform(book: Gradebook, platform: Platform) -> None:
    """Register a platform. Adding it again corrects its addresses, and keeps its courses."""
    check_addresses(platform.auth_url, platform.token_url, platform.keys_url)
    if not platform.issuer or not platform.client_id:
        raise UserError(msg("lti-command.incomplete"))
    stored.save_platform(book, platform)


def remove(book: Gradebook, what: Purpose, number: int) -> None:
    """Stop trusting a platform or a course. Attempts and grades stay in the gradebook."""
    if not stored.remove(book, what, number):
        raise UserError(msg(f"lti-command.no-such-{what}", number=number))


def new_code(book: Gradebook, purpose: Purpose) -> str:
    """A secret that lets one platform register, or one course connect."""
    code = "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(5)) for _ in range(4))
    stored.add_code(book, purpose, _hash(code), time.time() + CODE_DAYS * 86_400)
    return code


def is_valid(book: Gradebook, purpose: Purpose, code: str) -> bool:
    return stored.has_code(book, purpose, _hash(code))


def spend(book: Gradebook, purpose: Purpose, code: str) -> bool:
    return stored.take_code(book, purpose, _hash(code))


def course_of(book: Gradebook, platform: Platform, launch: Launch) -> int | None:
    """The number of the launch's course, if it is connected."""
    wanted = platform.id, launch.deployment, launch.course and launch.course.id
    known = stored.courses(book)
    return next((c.id for c in known if (c.platform, c.deployment, c.context) == wanted), None)


def connect(book: Gradebook, platform: Platform, launch: Launch, key: str) -> bool:
    """Connect the launch's course, in exchange for a course key."""
    with book.transaction():
        if course_of(book, platform, launch):
            return True
        if launch.course is None or not spend(book, "course", key):
            return False
        title = launch.course.title or launch.course.id
        stored.add_course(
            book, ConnectedCourse(platform.id, launch.deployment, launch.course.id, title)
        )
        if course := course_of(book, platform, launch):
            stored.add_teacher(book, course, launch.sub)
        return True


def note_selection(book: Gradebook, course: int, launch: Launch) -> None:
    """Note that someone set up the activity, which takes the right to edit the course."""
    stored.add_teacher(book, course, launch.sub)


def only_marks(book: Gradebook, course: int, launch: Launch) -> bool:
    """Whether this member of staff is a marker, who does not publish.

    Where roles do not tell, the teachers are those who connected the course or set up its activity.
    """
    if dialect_of(launch.product.family).tells_markers_apart:
        return launch.assists
    return not stored.is_teacher(book, course, launch.sub)


def _hash(code: str) -> bytes:
    """Letter case, spaces and dashes do not count."""
    return hashlib.sha256("".join(filter(str.isalnum, code.lower())).encode()).digest()
