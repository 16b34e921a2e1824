"""Stores the members of staff, their passwords and their invitations.

They are in the gradebook that a server's labs share. `grader.marking.staff` has the rules.
"""

import time
from typing import Literal

import msgspec

from grader.gradebook.database import Database
from grader.results import Record
from grader.support.text import fold

Role = Literal["instructor", "marker"]


class Member(Record, frozen=True):
    """One member of staff. One who was removed is kept, since decisions carry their name."""

    id: str
    """An e-mail address or a login, in lower case, or else the LMS's id for them."""
    name: str
    """No two members have the same."""
    role: Role
    groups: tuple[str, ...] = ()
    """The groups of students that they mark."""
    role_from_lms: bool = False
    """Nobody has set their role here, so each launch says what it is."""
    lms_id: str = ""
    """Who they are in the LMS, once they have launched."""
    course: int | None = None
    """The LMS's course whose students they see. Others see all."""
    listed: bool = False
    """The course's file lists them."""
    removed: bool = False
    has_joined: bool = False
    """They have chosen a password, or launched."""
    generation: int = 0
    """Goes up to end all their sessions."""


def members(home: Database) -> list[Member]:
    """By name, those who were removed too."""
    rows = home.query("SELECT member FROM staff")
    found = (msgspec.json.decode(stored, type=Member) for (stored,) in rows)
    return sorted(found, key=lambda each: fold(each.name))


def member_with_id(home: Database, member: str) -> Member | None:
    rows = home.query("SELECT member FROM staff WHERE id = ?", member)
    return msgspec.json.decode(rows[0][0], type=Member) if rows else None


def save_member(home: Database, member: Member) -> None:
    with home.transaction() as db:
        db.execute(
            "INSERT INTO staff (id, member) VALUES (?1, ?2) "
            "ON CONFLICT (id) DO UPDATE SET member = ?2",
            (member.id, msgspec.json.encode(member)),
        )


def password_hash(home: Database, member: str) -> bytes | None:
    rows = home.query("SELECT password FROM staff WHERE id = ?", member)
    return rows[0][0] if rows else None


def set_password_hash(home: Database, member: str, hashed: bytes | None) -> None:
    """It also ends the member's invitations."""
    with home.transaction() as db:
        db.execute("UPDATE staff SET password = ? WHERE id = ?", (hashed, member))
        db.execute("DELETE FROM invitations WHERE member = ?", (member,))


def add_invitation(home: Database, member: str, hashed: bytes, expires: float) -> None:
    with home.transaction() as db:
        db.execute("DELETE FROM invitations WHERE expires < ?", (time.time(),))
        db.execute("INSERT INTO invitations VALUES (?, ?, ?)", (hashed, member, expires))


def invited_member(home: Database, hashed: bytes) -> Member | None:
    """Whose invitation this is, unless it is spent or has expired."""
    sql = "SELECT member FROM invitations WHERE hash = ? AND expires > ?"
    rows = home.query(sql, hashed, time.time())
    return member_with_id(home, rows[0][0]) if rows else None
