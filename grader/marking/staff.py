"""Who is on the staff: inviting them, their roles and passwords, and removing them.

`home` is the gradebook that a server's labs share. A lone lab's is its own.
"""

import hashlib
import hmac
import itertools
import secrets
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook import staff as stored
from grader.gradebook.staff import Member, Role
from grader.messages import label, msg
from grader.results import Author
from grader.support.text import fold

INVITATION_DAYS = 7
SHORTEST_PASSWORD = 10
LONGEST_NAME, LONGEST_ID, MOST_GROUPS = 80, 254, 200
SALT_BYTES = 16


class Invitee(NamedTuple):
    name: str
    id: str
    """An e-mail address or a login, with which they sign in. By default, their name."""
    role: Role = "marker"
    groups: Sequence[str] = ()


class Invitation(NamedTuple):
    member: Member
    key: str

    def link(self, server: str) -> str:
        """`server` is the address at which browsers reach it."""
        return f"{server}/join/{self.key}"


def server_address(home: Gradebook) -> str:
    """Where browsers reached the last server that ran here. Empty if none has."""
    return (home.blob("lti-address") or b"").decode()


def active_members(home: Gradebook) -> list[Member]:
    return [member for member in stored.members(home) if not member.removed]


def member_called(home: Gradebook, text: str) -> Member | None:
    """The member with this id, or else with this whole name."""
    members, wanted = active_members(home), _plain(text)
    by_id = (member for member in members if member.id == wanted.lower() or member.id == text)
    return next(by_id, None) or next((m for m in members if fold(m.name) == fold(wanted)), None)


def find_member(home: Gradebook, text: str) -> Member:
    """As `member_called`, but an unknown one is refused."""
    if member := member_called(home, text):
        return member
    raise UserError(msg("staff.no-such-member", name=text[:LONGEST_NAME]))


def invite(home: Gradebook, invitee: Invitee, course: int | None = None) -> Invitation:
    """Add a member, or take back one who was removed. `course` confines them to an LMS's course."""
    with home.transaction():
        known = stored.member_with_id(home, _id_of(invitee))
        if known and not known.removed:
            raise UserError(msg("staff.already-member", who=label(known)))
        if known and course not in (None, known.course):
            raise UserError(msg("staff.not-yours"))
        return new_invitation(home, _admit(home, invitee, course=course, listed=False))


def new_invitation(home: Gradebook, member: Member) -> Invitation:
    """A link with which a member chooses a password, as when they have forgotten theirs."""
    key = secrets.token_urlsafe(24)
    stored.add_invitation(home, member.id, _hash_key(key), time.time() + INVITATION_DAYS * 86_400)
    return Invitation(member, key)


def set_listed_staff(home: Gradebook, listed: Iterable[Invitee]) -> list[Invitation]:
    """Make the staff agree with a course's list, and invite those who have yet to join.

    Someone who has left the list is removed. Someone whom an instructor removed stays out until
    they are invited again. Members who were never on the list are left alone.
    """
    wanted: dict[str, Invitee] = {}
    for invitee in listed:
        if _id_of(invitee) in wanted:
            raise UserError(msg("staff.listed-twice", id=_id_of(invitee)))
        wanted[_id_of(invitee)] = invitee
    with home.transaction():
        known = {member.id: member for member in stored.members(home)}
        for member in known.values():
            if member.listed and member.id not in wanted:
                remove(home, replace(member, listed=False))
        kept_out = {member.id for member in known.values() if member.listed and member.removed}
        members = [
            _admit(home, invitee, course=None, listed=True)
            for member_id, invitee in wanted.items()
            if member_id not in kept_out
        ]
        return [new_invitation(home, member) for member in members if not member.has_joined]


def change(
    home: Gradebook, member: Member, role: Role | None = None, groups: Sequence[str] | None = None
) -> None:
    """Give a member another role or other groups. It holds from their next request."""
    if member.listed:
        raise UserError(msg("staff.is-listed", name=member.name))
    if role:
        member = replace(member, role=role, role_from_lms=False)
    if groups is not None:
        member = replace(member, groups=_checked_groups(groups))
    stored.save_member(home, member)


def remove(home: Gradebook, member: Member) -> None:
    """End a member's sessions, password and invitations. Their decisions stand."""
    with home.transaction():
        gone = replace(member, removed=True, has_joined=False, generation=member.generation + 1)
        stored.save_member(home, gone)
        stored.set_password_hash(home, member.id, None)


def invited_with(home: Gradebook, key: str) -> Member | None:
    """Whose invitation this is. Looking does not spend it."""
    return stored.invited_member(home, _hash_key(key))


def join(home: Gradebook, key: str, password: str) -> Member:
    """Spend an invitation on a new password, which ends the member's earlier sessions."""
    if invited_with(home, key) is None:  # first, so that a stranger costs no hashing
        raise UserError(msg("staff.invitation-spent"))
    if len(password) < SHORTEST_PASSWORD:
        raise UserError(msg("staff.weak-password", least=SHORTEST_PASSWORD))
    hashed = _hash_password(password, secrets.token_bytes(SALT_BYTES))
    with home.transaction():
        if (member := invited_with(home, key)) is None:
            raise UserError(msg("staff.invitation-spent"))
        member = replace(member, has_joined=True, generation=member.generation + 1)
        stored.save_member(home, member)
        stored.set_password_hash(home, member.id, hashed)
        return member


def member_with_password(home: Gradebook, name: str, password: str) -> Member | None:
    """The member with this id or name, if this is their password. A stranger takes as long."""
    member = member_called(home, name)
    known = (member and stored.password_hash(home, member.id)) or bytes(SALT_BYTES)
    is_right = hmac.compare_digest(_hash_password(password, known[:SALT_BYTES]), known)
    return member if is_right else None


def launched(home: Gradebook, person: Author, email: str, role: Role, course: int) -> Member:
    """The member who has come from an LMS in this role. A first launch adds them.

    An invited member is known by their e-mail address. Some LMSs let people edit that, so it never
    makes an instructor of someone whom the LMS calls a marker.
    """
    with home.transaction():
        members = stored.members(home)
        invited = (
            member
            for member in members
            if member.id == email.strip().lower() and not member.lms_id
            if member.removed or member.role in (role, "marker")
        )
        member = next((m for m in members if m.lms_id == person.id), None) or next(invited, None)
        if member is None:
            name = _free_name(members, person.name or person.id)
            member = Member(person.id, name, role, role_from_lms=True, course=course)
        if member.role_from_lms and member.course == course:
            member = replace(member, role=role)
        member = replace(member, lms_id=person.id, has_joined=not member.removed)
        stored.save_member(home, member)
        return member


def _admit(home: Gradebook, invitee: Invitee, *, course: int | None, listed: bool) -> Member:
    name, member_id = _plain(invitee.name), _id_of(invitee)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise UserError(msg("staff.bad-name", most=LONGEST_NAME))
    if len(member_id) > LONGEST_ID or not member_id.isprintable():
        raise UserError(msg("staff.bad-id", most=LONGEST_ID))
    members = stored.members(home)
    namesakes = [m for m in members if fold(m.name) == fold(name) and m.id != member_id]
    if namesake := next((m for m in namesakes if not m.removed), None):
        raise UserError(msg("staff.name-taken", who=label(namesake)))
    known = next((m for m in members if m.id == member_id), Member(member_id, name, invitee.role))
    if not known.lms_id:
        # Taking back someone who came from an LMS, where launches would still find them removed.
        for earlier in (m for m in namesakes if m.lms_id):
            known = replace(known, lms_id=earlier.lms_id)
            stored.save_member(home, replace(earlier, lms_id=""))
    member = replace(
        known,
        name=name,
        role=invitee.role,
        groups=_checked_groups(invitee.groups),
        role_from_lms=False,
        course=course,
        listed=listed,
        removed=False,
    )
    stored.save_member(home, member)
    return member


def _checked_groups(groups: Sequence[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(_plain, groups))))
    if len(names) > MOST_GROUPS or any(len(name) > LONGEST_NAME for name in names):
        raise UserError(msg("staff.bad-groups", most=MOST_GROUPS, longest=LONGEST_NAME))
    return names


def _free_name(members: Sequence[Member], name: str) -> str:
    """The name, with a number after it if a member has it already."""
    taken = {fold(member.name) for member in members}
    numbered = (f"{name} ({n})" for n in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if fold(each) not in taken)


def _id_of(invitee: Invitee) -> str:
    return (_plain(invitee.id) or _plain(invitee.name)).lower()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _hash_key(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def _hash_password(password: str, salt: bytes) -> bytes:
    """The salt, then the password's scrypt hash."""
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    return salt + hashlib.scrypt(typed, salt=salt, n=2**14, r=8, p=5)
