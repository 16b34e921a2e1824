"""Who works with whom, and the one hand-in that is graded for a team."""

import re
from collections import defaultdict
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from grader.errors import GraderFault, UserError
from grader.intake.entry import Entry
from grader.intake.matching import Directory, group_key, same_name
from grader.intake.names import complement
from grader.intake.roster import Person, as_id, is_no_team, typed_person
from grader.intake.tables import Row, Table, read_table, squashed
from grader.intake.unpacking import unpack
from grader.results import Files, Review, msg

Teams = dict[str, list[Person]]
"""By the `group_key` of their name."""

BETWEEN = re.compile("[,;|+&\n]| / | and | et ")
SHAPE = msg("input.teams-shape")
EACH_ROW = msg("input.team-on-each-row")


def read_groups(data: bytes, source: str, known: Directory, *, complete: bool) -> Teams:
    """When `known` is not `complete`, a stranger is taken for a partner with no hand-in."""
    table = read_table(data, source)
    if table.header and not table.columns("member", *table.team_meanings):
        raise UserError(msg("input.no-group-column", source=source, shape=SHAPE))
    if table.header and all(map(known.with_key, table.header)):
        raise UserError(
            msg("input.headings-or-students", source=source, header=", ".join(table.header))
        )
    refuse_shared_names(table)
    teams: Teams = defaultdict(list)
    seen: dict[str, tuple[str, int]] = {}
    for row in table.rows:
        team, written = _members(table, row, known)
        for member in written:
            person = _find(member, known, (source, row.line))
            if person is None and (complete or not table.header):
                advice = msg("input.correct-or-add") if table.header else SHAPE
                raise UserError(
                    msg("input.who-is", source=source, line=row.line, id=member.id, advice=advice)
                )
            person = person or member
            if person.id not in seen:
                seen[person.id] = team, row.line
                teams[team].append(person)
            elif seen[person.id][0] != team:
                raise UserError(
                    msg(
                        "input.two-teams",
                        source=source,
                        first=seen[person.id][1],
                        second=row.line,
                        id=member.id,
                    )
                )
    # Headings alone are how staff say that nobody is in a team any more.
    if table.rows and not teams:
        raise UserError(msg("input.no-team", source=source, shape=SHAPE))
    if table.header and not table.columns("member") and has_no_partners(teams):
        raise UserError(msg("input.no-team-of-two", source=source, each_row=EACH_ROW))
    return teams


def has_no_partners(teams: Teams) -> bool:
    """As when a team's cells are merged, or the column holds the partner."""
    return len(teams) > 1 and all(len(team) == 1 for team in teams.values())


def refuse_shared_names(table: Table) -> None:
    """Team 1 of two tutorial groups may be two teams, or one."""
    groups: dict[str, str] = {}
    for row in table.rows:
        team, group = table.cell(row, "team"), table.cell(row, "group")
        if group and not is_no_team(team):
            first = groups.setdefault(group_key(team), group)
            if group_key(first) != group_key(group):
                raise UserError(
                    msg(
                        "input.team-in-two-groups",
                        source=table.source,
                        line=row.line,
                        team=team,
                        first=first,
                        group=group,
                    )
                )


def _members(table: Table, row: Row, known: Directory) -> tuple[str, list[Person]]:
    name = table.cell(row, *table.team_meanings)
    if table.header and not table.columns("member"):
        person = typed_person(table, row)
        return group_key(name), [person] if person and person.team else []
    cells = [row.cells[at] for at in table.columns("member")] + [*row.cells[len(table.header) :]]
    if is_no_team(name):
        name = ""
    # In `student,partner` the first is a member too. In `id,member1,member2` it is the team's id.
    headings = [squashed(table.header[at]) for at in table.columns("member")]
    partners = all(re.fullmatch("part.*|.*[2-9]", heading) for heading in headings)
    own = ("id", "login", "email", "name") if partners else ()
    cells.insert(0, table.cell(row, "student", *own))
    # One cell may hold them all, but `Lefèvre, Zoé` is one person.
    written = [
        piece.strip()
        for cell in cells
        for piece in ([cell] if known.with_name(cell) else BETWEEN.split(cell))
    ]
    members = [
        Person(as_id(who))
        for who in written
        if not is_no_team(who) or (who and known.with_key(who))
    ]
    # A team with no name is known by its members, so that each of them may have a row.
    return group_key(name) or "\n".join(sorted(group_key(m.id) for m in members)), members


def _find(member: Person, known: Directory, written_at: tuple[str, int]) -> Person | None:
    for key in (member.id, *member.keys):
        people = known.with_key(key)
        # In a group download, what is known under a member's number has the group's name.
        fitting = [
            person
            for person in people
            if same_name(member.name, person.name)
            or group_key(person.name).replace(" ", "") == group_key(member.group).replace(" ", "")
        ]
        if found := known.only(fitting, key, written_at):
            # The file knows the member's name where the download has only the group's.
            return (
                found
                if same_name(member.name, found.name) and found.name
                else replace(found, name=member.name)
            )
    name = member.name or member.id
    return known.only(known.with_name(name), name, written_at)


def one_for_all(entries: list[Entry]) -> Entry:
    """The same work twice counts as handed in the first time.

    Of different work, the latest that was submitted counts, as it does for one student, and staff
    are asked. Without dates, the largest does.
    """
    if len(entries) == 1:
        return entries[0]
    reviews = [review for entry in entries for review in entry.submission.reviews]
    try:
        uploads = [entry.read() for entry in entries]
        # An LMS may give each member a copy: there is nothing to open, and they are all alike.
        copies = all(upload == uploads[0] for upload in uploads)
        works = [upload if copies else unpack(upload)[0] for upload in uploads]
    except GraderFault as fault:
        return replace(entries[0], finish=partial(_raise, fault))
    filled = [at for at, work in enumerate(works) if work]
    if not filled:
        return entries[max(range(len(entries)), key=lambda at: len(uploads[at]))]

    def rank(at: int) -> tuple[bool, datetime, bool, int]:
        handed = entries[at].submission
        size = sum(map(len, works[at].values()))
        return not handed.draft, handed.time or datetime.min, handed.late, size

    def promptness(at: int) -> tuple[bool, bool, datetime]:
        handed = entries[at].submission
        return handed.draft, handed.late, handed.time or datetime.max

    graded = works[max(filled, key=rank)]
    alike = [at for at in filled if works[at] == graded]
    chosen = entries[min(alike, key=promptness)]
    submission = replace(chosen.submission, reviews=tuple(_once(reviews)))
    others = [entry for at, entry in enumerate(entries) if at not in alike and uploads[at]]
    if not others:
        return replace(chosen, submission=submission)
    names = [_who(entry) for entry in others]
    return Entry(submission, {}, partial(_completed, chosen, others)).doubted(
        msg("intake.team-differs", graded=_who(chosen), others=names)
    )


def _once(reviews: list[Review]) -> list[Review]:
    return [review for at, review in enumerate(reviews) if review not in reviews[:at]]


def _who(entry: Entry) -> str:
    author = entry.submission.authors[0]
    return author.name or author.id


def _raise(fault: GraderFault, _: Files) -> Files:
    raise fault


def _completed(chosen: Entry, others: list[Entry], _: Files) -> Files:
    """One partner may hand in the code, and the other the report."""
    files = dict(unpack(chosen.read())[0])
    for other in others:
        theirs = unpack(other.read())[0]
        files |= {name: theirs[name] for name in complement(files, theirs)}
    return files
