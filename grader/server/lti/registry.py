"""Whom the server trusts: registered platforms, and the courses connected to this gradebook."""

import hashlib
import secrets
import time
from typing import Literal

from msgspec.structs import astuple

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.results import Record
from grader.server.lti.claims import Launch
from grader.server.lti.transport import is_secure

TABLES = """
CREATE TABLE IF NOT EXISTS lti_platforms (
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    auth_url TEXT NOT NULL,
    token_url TEXT NOT NULL,
    keys_url TEXT NOT NULL,
    audience TEXT NOT NULL,
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    UNIQUE (issuer, client_id)
);
CREATE TABLE IF NOT EXISTS lti_codes (
    hash BLOB PRIMARY KEY,
    purpose TEXT NOT NULL,
    expires REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    UNIQUE (platform, deployment, context)
);
CREATE TABLE IF NOT EXISTS lti_activities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    link TEXT NOT NULL,
    title TEXT NOT NULL,
    family TEXT NOT NULL,
    line_item TEXT NOT NULL,
    scopes TEXT NOT NULL,
    UNIQUE (course, link)
);
CREATE TABLE IF NOT EXISTS lti_seats (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    activity INTEGER NOT NULL REFERENCES lti_activities ON DELETE CASCADE,
    sub TEXT NOT NULL,
    stamp INTEGER NOT NULL DEFAULT 0,
    posted_after INTEGER,
    shares TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (student, activity)
)
"""
CODE_DAYS = 7
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"

Purpose = Literal["platform", "course"]


class Platform(Record, frozen=True):
    """One registration. Every hosted Canvas has the same issuer, so the client id counts too."""

    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    keys_url: str
    audience: str = ""
    """Of our requests for a token, where it is not `token_url`."""
    id: int = 0


def platforms(book: Gradebook) -> list[Platform]:
    return [Platform(*row) for row in book.query("SELECT * FROM lti_platforms ORDER BY id")]


def find_platform(book: Gradebook, issuer: str, client_id: str) -> Platform | None:
    """A login need not state its client id, if the issuer has only one."""
    found = [p for p in platforms(book) if p.issuer == issuer and client_id in ("", p.client_id)]
    return found[0] if len(found) == 1 else None


def check_addresses(*addresses: str) -> None:
    for address in addresses:
        if not is_secure(address):
            raise UserError(f"'{address}' is not a web address that starts with https://.")


def add_platform(book: Gradebook, platform: Platform) -> None:
    """Adding it again corrects its addresses, and keeps its courses."""
    check_addresses(platform.auth_url, platform.token_url, platform.keys_url)
    if not platform.issuer or not platform.client_id:
        raise UserError("A platform needs an issuer and a client id: copy them from the LMS.")
    with book.transaction() as db:
        db.execute(
            "INSERT INTO lti_platforms VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL) "
            "ON CONFLICT (issuer, client_id) "
            "DO UPDATE SET auth_url = ?3, token_url = ?4, keys_url = ?5, audience = ?6",
            astuple(platform)[:-1],
        )


def remove(book: Gradebook, what: Purpose, number: int) -> None:
    """Hand-ins and grades stay in the gradebook."""
    with book.transaction() as db:
        if not db.execute(f"DELETE FROM lti_{what}s WHERE id = ?", (number,)).rowcount:
            raise UserError(f"There is no {what} {number}: `grader lti status` gives the numbers.")


def new_code(book: Gradebook, purpose: Purpose) -> str:
    """A secret that lets one platform register, or one course connect. Only its hash is kept."""
    code = "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(5)) for _ in range(4))
    with book.transaction() as db:
        expires = time.time() + CODE_DAYS * 86_400
        db.execute("INSERT INTO lti_codes VALUES (?, ?, ?)", (_hash(code), purpose, expires))
    return code


def is_valid(book: Gradebook, purpose: Purpose, code: str) -> bool:
    sql = "SELECT 1 FROM lti_codes WHERE hash = ? AND purpose = ? AND expires > ?"
    return bool(book.query(sql, _hash(code), purpose, time.time()))


def spend(book: Gradebook, purpose: Purpose, code: str) -> bool:
    with book.transaction() as db:
        if valid := is_valid(book, purpose, code):
            db.execute("DELETE FROM lti_codes WHERE hash = ?", (_hash(code),))
        return valid


def course_of(book: Gradebook, platform: Platform, launch: Launch) -> int | None:
    """The number of the launch's course, if it is connected."""
    sql = "SELECT id FROM lti_courses WHERE platform = ? AND deployment = ? AND context = ?"
    rows = book.query(sql, platform.id, launch.deployment, launch.course and launch.course.id)
    return rows[0][0] if rows else None


def connect(book: Gradebook, platform: Platform, launch: Launch, key: str) -> bool:
    """Connect the launch's course, in exchange for a course key."""
    with book.transaction() as db:
        if course_of(book, platform, launch):
            return True
        if launch.course is None or not spend(book, "course", key):
            return False
        title = launch.course.title or launch.course.id
        db.execute(
            "INSERT INTO lti_courses SELECT NULL, id, ?, ?, ? FROM lti_platforms WHERE id = ?",
            (launch.deployment, launch.course.id, title, platform.id),
        )
        return True


def _hash(code: str) -> bytes:
    """Letter case, spaces and dashes do not count."""
    return hashlib.sha256("".join(filter(str.isalnum, code.lower())).encode()).digest()
