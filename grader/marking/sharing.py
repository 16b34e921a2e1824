"""Shares a lab's work out among markers, and keeps the shares right as the class changes."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook import shares as stored
from grader.gradebook.lti import students_of
from grader.gradebook.regrades import questioning
from grader.gradebook.shares import Share
from grader.gradebook.staff import Member
from grader.intake.matching import group_key
from grader.marking.dealing import Pile, claimants, deal, teams_from
from grader.marking.groups import LISTS, student_groups
from grader.marking.regrades import waiting_requests
from grader.marking.staff import active_members
from grader.messages import msg
from grader.results import Record
from grader.scoring import Grade

Method = Literal["group", "evenly"]
PLAN, STAMP = "sharing", "shares stamp"


class SharedLab(NamedTuple):
    book: Gradebook
    home: Gradebook
    """The gradebook that has the staff. A lone lab's is its own."""
    own_id: Callable[[str], str] = str
    """Gives the lab's id for a student whom `home` knows by another."""

    def students_of(self, course: int) -> set[str]:
        """Those who have come from one course of an LMS."""
        return set(map(self.own_id, students_of(self.home, course)))


class Plan(Record, frozen=True):
    method: Method | None
    """None when work is only given by hand."""
    markers: tuple[str, ...] = ()
    """The ids of those who take part. By default all markers, and instructors who have groups."""

    def taking_part(self, members: Sequence[Member]) -> list[Member]:
        if self.markers:
            return [member for member in members if member.id in self.markers]
        return [member for member in members if member.role == "marker" or member.groups]


class Marked(NamedTuple):
    """All that progress needs of a grade. A course has it without scoring anyone."""

    student: str
    attempt: int
    final: bool

    @classmethod
    def of(cls, grade: Grade) -> "Marked":
        return cls(grade.student.id, grade.attempt, grade.final)


class Progress(NamedTuple):
    """Of one share, in hand-ins: a team's counts once."""

    marker: Member | None
    """None for the work that is in nobody's share."""
    handed_in: int
    final: int
    requests: int
    """The regrade requests that wait for them."""


def plan_of(book: Gradebook, members: Sequence[Member]) -> Plan | None:
    """How work is shared, if it is. Giving a member groups is enough to share it by group."""
    if chosen := book.blob(PLAN):
        return msgspec.json.decode(chosen, type=Plan)
    return Plan("group") if any(member.groups for member in members) else None


def share_out(lab: SharedLab, plan: Plan) -> None:
    """Deal the work afresh. What a marker has begun, or was given by hand, stays with them."""
    if not plan.taking_part(active_members(lab.home)):
        raise UserError(msg("staff.no-markers"))
    if plan.method == "group" and not student_groups(lab.book):
        raise UserError(msg("staff.no-groups"))
    with lab.book.transaction():
        lab.book.put_blob(PLAN, msgspec.json.encode(plan), personal=False)
        _deal(lab, afresh=True)


def give(lab: SharedLab, student: str, marker: Member) -> None:
    """Put a student, with their team, in a marker's share."""
    if marker.course is not None and student not in lab.students_of(marker.course):
        raise UserError(msg("staff.other-course", name=marker.name))
    with lab.book.transaction():
        if plan_of(lab.book, active_members(lab.home)) is None:
            lab.book.put_blob(PLAN, msgspec.json.encode(Plan(None)), personal=False)
        team = next(team for team in _teams(lab.book) if student in team)
        given = dict.fromkeys(team, Share(marker.id, by_hand=True))
        stored.store_shares(lab.book, stored.shares(lab.book) | given)


def update_shares(lab: SharedLab) -> None:
    """Give a marker to late hand-ins, new teams and the share of someone who was removed.

    It is quick when nothing has changed. Call it before shares are read.
    """
    members = active_members(lab.home)
    if plan_of(lab.book, members) and lab.book.blob(STAMP) != _stamp(lab, members):
        with lab.book.transaction():
            _deal(lab, afresh=False)


def students_for(book: Gradebook, marker: str, name: str) -> set[str]:
    """Those whom the marker with this id and name may see.

    They are their share, and any who have questioned a mark of theirs, though the share has moved.
    """
    return stored.share_of(book, marker) | questioning(book, name)


def progress(lab: SharedLab, grades: Iterable[Marked]) -> list[Progress]:
    """Of each marker among these grades, and then of the work that has none, if there is any."""
    update_shares(lab)
    members, shared = active_members(lab.home), stored.shares(lab.book)
    is_final: dict[tuple[str, int], bool] = {}
    students = set()
    for grade in grades:
        students.add(student := grade.student)
        if grade.attempt:
            hand_in = shared[student].marker if student in shared else "", grade.attempt
            is_final[hand_in] = is_final.get(hand_in, True) and grade.final
    handed_in = Counter(marker for marker, _ in is_final)
    final = Counter(marker for (marker, _), done in is_final.items() if done)
    waiting = (each for each in waiting_requests(lab.book, members) if each.student in students)
    requests = Counter(each.recipient.id if each.recipient else "" for each in waiting)
    owners: list[tuple[str, Member | None]] = [*((m.id, m) for m in members), ("", None)]
    return [
        Progress(member, handed_in[key], final[key], requests[key])
        for key, member in owners
        if handed_in[key] or requests[key] or (member and member.role == "marker")
    ]


def _deal(lab: SharedLab, *, afresh: bool) -> None:
    members = active_members(lab.home)
    plan = plan_of(lab.book, members) or Plan(None)
    by_id, before, begun = (
        {m.id: m for m in members},
        stored.shares(lab.book),
        stored.deciders(lab.book),
    )
    piles, kept = _piles(lab, plan, members), dict[tuple[str, ...], Share]()
    for pile in piles:
        held = [(s, before[s]) for s in pile.students if s in before and before[s].marker in by_id]
        # A new team may bring two markers together. The one with the strongest claim keeps it.
        claims = [
            (share.by_hand, (s, by_id[share.marker].name) in begun, share) for s, share in held
        ]
        if claims:
            by_hand, has_begun, share = max(claims)
            named = [member.id for member in claimants(pile)]
            if by_hand or has_begun or not (afresh or (named and share.marker not in named)):
                kept[pile.students] = share
    dealt = deal(piles, {t: s.marker for t, s in kept.items()}, by_group=plan.method == "group")
    after = {s: kept.get(team, Share(marker)) for team, marker in dealt.items() for s in team}
    stored.store_shares(lab.book, after)
    lab.book.put_blob(STAMP, _stamp(lab, members), personal=False)


def _piles(lab: SharedLab, plan: Plan, members: Sequence[Member]) -> list[Pile]:
    markers = plan.taking_part(members) if plan.method else []
    groups = student_groups(lab.book) if plan.method == "group" else {}
    courses, handed_in = _courses(lab, markers), stored.with_hand_in(lab.book)
    return [
        Pile(
            team,
            next((group_key(groups[student]) for student in team if student in groups), ""),
            not handed_in.isdisjoint(team),
            tuple(m for m in markers if m.course is None or set(team) & courses[m.course]),
        )
        for team in _teams(lab.book)
    ]


def _teams(book: Gradebook) -> list[tuple[str, ...]]:
    return teams_from((person.id for person in book.versions()), stored.working_together(book))


def _courses(lab: SharedLab, members: Collection[Member]) -> dict[int, set[str]]:
    """The students of each LMS course to which one of these members is confined."""
    return {c: lab.students_of(c) for c in {m.course for m in members} if c is not None}


def _stamp(lab: SharedLab, members: Sequence[Member]) -> bytes:
    """Changes with all that the shares depend on."""
    sizes = {course: len(students) for course, students in _courses(lab, members).items()}
    facts = stored.class_stamp(lab.book), members, sorted(sizes.items())
    return hashlib.sha256(msgspec.msgpack.encode((facts, [*map(lab.book.blob, LISTS)]))).digest()
