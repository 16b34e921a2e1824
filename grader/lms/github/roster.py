"""The people of GitHub Classroom's roster or list of grades, and which repository is whose."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from grader.errors import UserError
from grader.intake.entry import Entry
from grader.intake.matching import group_key
from grader.intake.roster import Person, Roster, RosterFormat, typed_person
from grader.intake.tables import Row, Table, squashed
from grader.messages import msg
from grader.results import Author

HEADINGS = {
    "login": "githubusername",
    "account": "github(username|user|login|handle|account)?|(compte|pseudo|login)github",
    "account-number": "githubid",
}
COPY = re.compile(r"-[0-9]{1,2}\Z")
"""What Classroom adds to the name of a student's second repository."""


def recognises(table: Table) -> bool:
    return bool(table.columns("account"))


def student(table: Table, row: Row) -> Person | None:
    """The person on a row, under the identifier that staff gave them."""
    person = typed_person(table, row)
    # In Classroom's own file the name is that of the account, where a student writes anything.
    return replace(person, name="") if person and table.columns("account-number") else person


def give_to_owners(entries: list[Entry], roster: Roster) -> list[Entry]:
    """Put each `assignment-login` under its owner's id, and name each team's as the roster does."""
    owners = {group_key(p.team): Person("", p.team) for p in roster.people if p.team}
    owners |= _by_account(roster)
    names = {_name(entry): entry for entry in entries if _may_be_repository(entry)}
    start = _assignment(list(names.values()), owners, roster.table.source)
    if not start:
        return entries
    logins = {name: name[len(start) :] for name in names if name.lower().startswith(start)}
    copies = {
        group_key(COPY.sub("", login)): name
        for name, login in logins.items()
        if group_key(login) not in owners
    }

    def given(entry: Entry) -> Entry:
        key = group_key(logins.get(_name(entry), ""))
        if key not in owners:
            return entry
        owner, handed = owners[key], entry.submission
        author = Author(owner.id or _name(entry), owner.name)
        origin = replace(handed.origin, lms="github", number=_name(entry))
        entry = replace(entry, submission=replace(handed, authors=(author,), origin=origin))
        return (
            entry.doubted(msg("intake.second-repository", name=copies[key]))
            if key in copies
            else entry
        )

    return [given(entry) for entry in entries]


def _by_account(roster: Roster) -> dict[str, Person]:
    people: dict[str, Person] = {}
    for person in roster.people:
        cell = roster.table.cell(person.row, "account") if person.row else ""
        # People also paste `@login`, or the address of the account.
        account = cell.rstrip("/").rpartition("/")[2].lstrip("@")
        if squashed(account) and people.setdefault(group_key(account), person) is not person:
            first, source = people[group_key(account)].id, roster.table.source
            raise UserError(
                msg(
                    "github.one-account",
                    source=source,
                    account=account,
                    first=first,
                    second=person.id,
                )
            )
    return people


def _name(entry: Entry) -> str:
    return entry.submission.authors[0].id


def _may_be_repository(entry: Entry) -> bool:
    """Repositories that were zipped, or copied without their history, come as plain folders."""
    return entry.submission.origin.lms in (None, "github")


def _assignment(entries: Sequence[Entry], owners: dict[str, Person], source: str) -> str:
    """What starts the repositories' names, with its hyphen. Empty if they are not named so.

    Logins hold hyphens too, so it is the start after which most names have a known login.
    """
    if stated := {entry.submission.origin.title for entry in entries} - {None}:
        return f"{stated.pop()}-".lower()
    fitting: dict[str, set[str]] = defaultdict(set)
    for name in map(_name, entries):
        for at in (0, *(hyphen.end() for hyphen in re.finditer("-", name))):
            if group_key(name[at:]) in owners:
                fitting[name[:at].lower()].add(name)
    best, *others = sorted(fitting, key=lambda start: (-len(fitting[start]), start)) or [""]
    for other in others:
        is_tie = len(fitting[other]) == len(fitting[best])
        if best and other and (is_tie or len(fitting[other] - fitting[best]) > 1):
            raise UserError(
                msg("github.two-assignments", source=source, first=best[:-1], second=other[:-1])
            )
    return best


ROSTER = RosterFormat(
    recognises=recognises,
    person=student,
    rank=9,
    give_to_owners=give_to_owners,
    if_foreign=msg("github.other-roster"),
)
