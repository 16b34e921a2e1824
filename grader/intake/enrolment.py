"""Puts a roster and teams to the hand-ins: one entry for each team, and who has none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.downloads import download_formats
from grader.intake.entry import Entry
from grader.intake.matching import Directory, Match, Matcher, group_key, same_name
from grader.intake.roster import Person, Roster, read_roster
from grader.intake.tables import file_content
from grader.intake.teams import (
    EACH_ROW,
    Teams,
    has_no_partners,
    one_for_all,
    read_groups,
    refuse_shared_names,
)
from grader.intake.unclaimed import UNCLAIMED, claimed, team_name
from grader.messages import Message, label, tell
from grader.results import Author, msg

MAX_TEAM = 6
"""Larger groups are tutorial groups, whose members work apart."""
MAX_LISTED = 12
NOT_ON_ROSTER = msg("intake.not-on-roster")


class ClassList(Struct, frozen=True):
    entries: list[Entry]
    missing: list[Author]
    """On the roster or in a team, with no hand-in."""
    notes: list[str]
    """Lines to print."""
    teams: list[tuple[str, ...]] = []
    """The ids of each team of two or more, with a hand-in or not."""
    roster_ids: dict[str, str] = {}
    """A roster's id → that of the person's hand-in, where they differ."""
    is_old_run: bool = False
    """The command gave an older roster than an earlier run did, so its input may be old too."""

    @property
    def ids(self) -> set[str]:
        """Of all who have a hand-in."""
        return {author.id for entry in self.entries for author in entry.submission.authors}


def listed(what: Message | str, people: Iterable[Author | Person | str]) -> list[str]:
    """One line about these people, or none if there is nobody."""
    names = [p if isinstance(p, str) else label(p) for p in people]
    more = tell("input.and-more", n=len(names) - MAX_LISTED) if len(names) > MAX_LISTED else ""
    return (
        [tell("input.listed", what=what, count=len(names), names=names[:MAX_LISTED], more=more)]
        if names
        else []
    )


def under_other_names(filed: Iterable[tuple[str, Person]]) -> list[str]:
    """One line about lone students whose work a download files under a name that is not theirs.

    Where a group's work has one member's number, nothing tells its name from a student's new one.
    """
    return listed(
        tell("input.under-other-names"),
        (f"{label(person)} → {name}" for name, person in filed if not same_name(name, person.name)),
    )


def enrol(entries: list[Entry], roster: Path | None, groups: Path | None) -> ClassList:
    """An author keeps the id of their hand-in. Someone who has none has the roster's."""
    given = {path: file_content(path) for path in (roster, groups) if path}
    if not given:
        return ClassList(entries, [], [])
    entries = [entry for entry in entries if not _is_one_of(entry, given.values())]
    sheet = read_roster(given[roster], str(roster)) if roster else None
    if sheet and sheet.format.give_to_owners:
        entries = sheet.format.give_to_owners(entries, sheet)
    matches = _matches(entries, sheet)
    notes: list[str] = []

    # Everyone under the id that they will have in the gradebook.
    owners = {
        match.people[0].id: _author(entry).id
        for entry, match in zip(entries, matches, strict=True)
        if match.people and not match.group
    }
    strangers = [_author(e) for e, match in zip(entries, matches, strict=True) if not match.people]
    taken = {*owners.values(), *(author.id for author in strangers)}
    people = {}
    for person in sheet.people if sheet else ():
        id = owners.get(person.id) or person.id + " (roster)" * (person.id in taken)
        people[person.id] = replace(person, id=id, keys=(person.id, *person.keys))
    everyone = [*people.values(), *(Person(author.id, author.name) for author in strangers)]

    if groups:
        known = Directory(everyone, str(roster or tell("input.the-hand-ins")))
        teams = read_groups(given[groups], str(groups), known, complete=bool(sheet))
    else:
        assert sheet
        teams = teams_on_roster(sheet, people.values(), notes)
    team_of = {person.id: tuple(team) for team in teams.values() for person in team}

    handed: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    members_of: dict[tuple[str, ...], tuple[Person, ...]] = {}
    unlisted, alone, unclaimed = [], [], []
    under_a_member = [
        n for n, form in download_formats().items() if form.groups == "member's number"
    ]
    for entry, match in zip(entries, matches, strict=True):
        author, lms = _author(entry), entry.submission.origin.lms
        own = tuple(people[person.id] for person in match.people)
        group = match.group
        if author.id == UNCLAIMED:
            name = team_name(entry)
            if named := teams.get(group_key(name)):
                entry, own, group = claimed(entry), tuple(named), True
            else:
                unclaimed.append(name)
        elif not own and lms and author.id not in team_of and group_key(author.name) in teams:
            own, group = tuple(teams[group_key(author.name)]), True
        if sheet and not own and author.id != UNCLAIMED:
            unlisted.append(author)
            entry = entry.doubted(
                msg("intake.other-name", listed=match.other.name, name=author.name)
                if match.other
                else NOT_ON_ROSTER
            )
        own = own or (Person(author.id, author.name),)
        members = own if group else team_of.get(own[0].id, own)
        if lms in under_a_member and len(members) == 1:
            alone.append((author.name, own[0]))
        key = tuple(person.id for person in members)
        members_of[key] = members
        handed[key].append(_described(entry, own, group))

    merged = [_of_team(one_for_all(handed[key]), members) for key, members in members_of.items()]
    present = {id for key in handed for id in key}
    absent = {
        person.id: person
        for person in (*people.values(), *(p for team in teams.values() for p in team))
        if person.id not in present and not person.is_test
    }.values()
    # The LMS shows all who have no group as having handed in, when one of them has.
    sharing = [person for person in absent if person.group and not person.team]
    drafts = [author for e in merged if e.submission.draft for author in e.submission.authors]
    notes += listed(
        tell("input.not-in-download"),
        (person for person in absent if person.submitted and person not in sharing),
    )
    for name in unclaimed:
        notes += listed(
            tell("input.no-group", name=name),
            sharing,
        )
    notes += listed(tell("input.not-on-roster"), unlisted)
    notes += listed(tell("input.drafts"), drafts)
    if absent:  # or else no group can lack a member
        notes += under_other_names(alone)
    missing = [Author(person.id, person.name) for person in absent]
    without_work = (tuple(p.id for p in team) for team in teams.values())
    all_teams = [*handed, *(team for team in without_work if present.isdisjoint(team))]
    real_teams = [team for team in all_teams if len(team) > 1]
    roster_ids = {old: new for old, new in owners.items() if old not in taken}
    return ClassList(merged, missing, notes, real_teams, roster_ids)


def _is_one_of(entry: Entry, lists: Collection[bytes]) -> bool:
    """A list may lie among the hand-ins. Known by its content, since a later run has only that."""
    sizes = {len(data) for data in lists}
    return (
        not entry.submission.origin.lms
        and bool(entry.files)
        and all(s.size in sizes and s.read() in lists for s in entry.files.values())
    )


def _author(entry: Entry) -> Author:
    return entry.submission.authors[0]


def _matches(entries: list[Entry], roster: Roster | None) -> list[Match]:
    if roster is None:
        return [Match()] * len(entries)
    matcher = Matcher(roster)
    pairs = [(_author(e), matcher.match(_author(e), e.submission.origin)) for e in entries]
    matcher.check(pairs)
    return [match for _, match in pairs]


def teams_on_roster(roster: Roster, people: Iterable[Person], notes: list[str]) -> Teams:
    """The teams that a roster's own column gives its people. It adds to `notes` if it has none."""
    refuse_shared_names(roster.table)
    trusted = roster.format.groups_are_teams
    teams: Teams = defaultdict(list)
    for person in people:
        if person.team:
            teams[group_key(person.team)].append(person)
    largest = max(teams.values(), key=len, default=[])
    if len(largest) > MAX_TEAM and not trusted:
        notes.append(tell("input.groups-too-large", group=largest[0].group, count=len(largest)))
        return {}
    if has_no_partners(teams) and not trusted:
        notes.append(tell("input.roster-without-teams", each_row=EACH_ROW))
    return teams


def _described(entry: Entry, people: Sequence[Person], group: bool) -> Entry:
    """The entry, with what the roster says of it."""
    handed, first = entry.submission, people[0]
    late = handed.late or all(person.late for person in people)
    origin = replace(
        handed.origin,
        group=_author(entry).name if group else None,
        time_is_listed=bool(first.time and not handed.time),
        no_late_mark=bool(first.submitted or handed.origin.no_late_mark) and not late,
    )
    author = _author(entry) if group else Author(first.id, first.name or _author(entry).name)
    time = handed.time or first.time
    described = replace(
        handed, authors=(author,), time=time, late=late, draft=first.draft, origin=origin
    )
    return replace(entry, submission=described)


def _of_team(entry: Entry, members: Sequence[Person]) -> Entry:
    due = max((person.due for person in members if person.due), default=None)
    origin, owner = entry.submission.origin, _author(entry)
    origin = replace(origin, due=due, no_late_mark=origin.no_late_mark and not due)
    authors = tuple(
        Author(person.id, person.name or (owner.name if person.id == owner.id else ""))
        for person in members
    )
    entry = replace(entry, submission=replace(entry.submission, authors=authors, origin=origin))
    return entry.doubted(msg("intake.draft")) if entry.submission.draft else entry
