"""What the gradebook keeps of LTI: platforms, their courses and activities, and who launched."""

import time
import zlib
from typing import Literal
from urllib.parse import urlsplit

from msgspec.structs import astuple

from grader.gradebook.book import Gradebook
from grader.results import Record

Purpose = Literal["platform", "course"]
"""What a one-time code lets in."""
VISITOR = "lti-"
TOTAL = "total"
"""Stands for a course's total where a lab's id could be."""


class Platform(Record, frozen=True):
    """One registration with an LMS. Schools may share an issuer, so the client id counts too."""

    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    keys_url: str
    audience: str = ""
    """Of our requests for a token, where it is not `token_url`."""
    id: int = 0


class ConnectedCourse(Record, frozen=True):
    """A course of a platform that is connected to this gradebook."""

    platform: int
    deployment: str
    context: str
    """The platform's id for it."""
    title: str
    id: int = 0


class Activity(Record, frozen=True):
    """A link to the grader in a course, with its column in the LMS's gradebook."""

    id: int
    course: int
    platform: int
    course_title: str
    title: str
    """As of its first launch: it is part of the name under which deliveries are recorded."""
    family: str
    """Which LMS it is, as its launches say."""
    line_item: str
    """The address of its column. Empty if it takes no grades."""
    scopes: str
    lab: str = ""
    """In a course, the id of the lab that it opens, or `TOTAL`. Empty if it was given neither."""

    @property
    def destination(self) -> str:
        """The column's name in the gradebook. One that replaces another gets another name."""
        column = zlib.crc32(urlsplit(self.line_item).path.encode())
        # On one line, so that it comes back unchanged from a form.
        return " ".join(f"{self.course_title} / {self.title} [{self.id}-{column:08x}]".split())


# Platforms and courses


def platforms(book: Gradebook) -> list[Platform]:
    return [Platform(*row) for row in book.query("SELECT * FROM lti_platforms ORDER BY id")]


def save_platform(book: Gradebook, platform: Platform) -> None:
    """Add a platform. Saving it again corrects its addresses, and keeps its courses."""
    with book.transaction() as db:
        db.execute(
            "INSERT INTO lti_platforms VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL) "
            "ON CONFLICT (issuer, client_id) "
            "DO UPDATE SET auth_url = ?3, token_url = ?4, keys_url = ?5, audience = ?6",
            astuple(platform)[:-1],
        )


def courses(book: Gradebook) -> list[ConnectedCourse]:
    sql = "SELECT platform, deployment, context, title, id FROM lti_courses ORDER BY id"
    return [ConnectedCourse(*row) for row in book.query(sql)]


def add_course(book: Gradebook, course: ConnectedCourse) -> None:
    """Connect a course, unless its platform has been removed meanwhile."""
    with book.transaction() as db:
        db.execute(
            "INSERT INTO lti_courses (platform, deployment, context, title) "
            "SELECT id, ?, ?, ? FROM lti_platforms WHERE id = ?",
            (course.deployment, course.context, course.title, course.platform),
        )


def remove(book: Gradebook, what: Purpose, number: int) -> bool:
    """Remove a platform or a course, and say if it was there. Attempts and grades stay."""
    with book.transaction() as db:
        return bool(db.execute(f"DELETE FROM lti_{what}s WHERE id = ?", (number,)).rowcount)


def add_teacher(book: Gradebook, course: int, sub: str) -> None:
    """Note that the person whom the LMS calls `sub` has shown a teacher's rights in a course."""
    with book.transaction() as db:
        sql = "INSERT OR IGNORE INTO lti_teachers SELECT id, ? FROM lti_courses WHERE id = ?"
        db.execute(sql, (sub, course))


def is_teacher(book: Gradebook, course: int, sub: str) -> bool:
    return bool(book.query("SELECT 1 FROM lti_teachers WHERE course = ? AND sub = ?", course, sub))


def students_of(book: Gradebook, course: int) -> set[str]:
    """The ids of those who have launched any activity of a course."""
    sql = "SELECT student FROM lti_seats JOIN lti_activities ON id = activity WHERE course = ?"
    return {student for (student,) in book.query(sql, course)}


# One-time codes, of which only a hash is kept


def add_code(book: Gradebook, purpose: Purpose, hashed: bytes, expires: float) -> None:
    with book.transaction() as db:
        db.execute("INSERT INTO lti_codes VALUES (?, ?, ?)", (hashed, purpose, expires))


def has_code(book: Gradebook, purpose: Purpose, hashed: bytes) -> bool:
    """Whether this code is there, and has not expired."""
    sql = "SELECT 1 FROM lti_codes WHERE hash = ? AND purpose = ? AND expires > ?"
    return bool(book.query(sql, hashed, purpose, time.time()))


def take_code(book: Gradebook, purpose: Purpose, hashed: bytes) -> bool:
    """Delete a valid code, and say if there was one."""
    with book.transaction() as db:
        if valid := has_code(book, purpose, hashed):
            db.execute("DELETE FROM lti_codes WHERE hash = ?", (hashed,))
        return valid


# Activities, and the students who have launched them

SEATED = """
SELECT seat.student, seat.sub FROM lti_activities AS wanted
JOIN lti_activities AS opened ON opened.course = wanted.course
JOIN lti_seats AS seat ON seat.activity = opened.id
WHERE wanted.id = ?1 AND (opened.id = wanted.id OR wanted.lab != '' AND NOT EXISTS (
    SELECT 1 FROM lti_seats AS own JOIN lti_activities AS twin ON twin.id = own.activity
    WHERE own.student = seat.student AND twin.course = wanted.course AND twin.lab = wanted.lab
))
"""
"""Those who launched an activity. Any activity of a course leads to all its labs, so a lab's also
takes those who launched another, and none of that lab."""


def activities(book: Gradebook) -> list[Activity]:
    rows = book.query(
        "SELECT a.id, course, platform, c.title, a.title, family, line_item, scopes, lab "
        "FROM lti_activities a JOIN lti_courses c ON c.id = course ORDER BY a.id"
    )
    return [Activity(*row) for row in rows]


def save_activity(
    book: Gradebook,
    course: int,
    *,
    link: str,
    title: str,
    family: str,
    line_item: str,
    scopes: str,
    lab: str = "",
) -> Activity:
    """Add or update the activity that the LMS calls `link`. A known column is never taken away."""
    with book.transaction() as db:
        [(number,)] = db.execute(
            "INSERT INTO lti_activities VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7) "
            "ON CONFLICT (course, link) DO UPDATE SET family = ?4, lab = ?7, "
            "line_item = iif(?5 = '', line_item, ?5), scopes = iif(?5 = '', scopes, ?6) "
            "RETURNING id",
            (course, link, title, family, line_item, scopes, lab),
        ).fetchall()
        return next(known for known in activities(book) if known.id == number)


def add_student(book: Gradebook, activity: Activity, student: str, sub: str) -> None:
    """Note that a student of the gradebook, whom the LMS calls `sub`, has launched an activity."""
    with book.transaction() as db:
        sql = "INSERT OR IGNORE INTO lti_seats (student, activity, sub) VALUES (?, ?, ?)"
        db.execute(sql, (student, activity.id, sub))


def students_in(book: Gradebook, activity: Activity) -> dict[str, str]:
    """Those whose grade goes to it: their id here, and the LMS's."""
    return dict(book.query(SEATED, activity.id))


def sub_of(book: Gradebook, activity: Activity, student: str) -> str | None:
    """The LMS's id for a student, if their grade goes to this activity."""
    rows = book.query(f"{SEATED} AND seat.student = ?2", activity.id, student)
    return rows[0][1] if rows else None


# Who the visitors of a course are on its roster


def is_visitor(student: str) -> bool:
    """Whether this id is one that a launch made up, for someone on no roster."""
    return student.startswith(VISITOR)


def note_person(book: Gradebook, visitor: str, student: str) -> None:
    """Note that the visitor who would have this id is that student of the roster."""
    with book.transaction() as db:
        db.execute("INSERT OR REPLACE INTO lti_people VALUES (?, ?)", (visitor, student))


def known_people(book: Gradebook) -> dict[str, str]:
    """Each visitor's id, and their id on the roster."""
    return dict(book.query("SELECT id, student FROM lti_people"))
