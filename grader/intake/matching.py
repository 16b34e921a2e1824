"""Finds on a roster the people that a hand-in is from. Grading and export both ask here.

A number is trusted only beside the name that goes with it, since an LMS has several kinds of
number that look alike. A name alone is used only when it fits one person.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from msgspec import Struct

from grader import systems
from grader.errors import UserError
from grader.intake.downloads import download_formats
from grader.intake.roster import Person, Roster, keeps_grades
from grader.intake.tables import squashed
from grader.intake.unclaimed import UNCLAIMED
from grader.messages import Message, label, msg, tell
from grader.results import Author, Origin
from grader.support.text import fold

ANONYMOUS = ("", "participant")


class Match(Struct, frozen=True):
    people: tuple[Person, ...] = ()
    """Empty when the roster does not have them."""
    group: bool = False
    """The download's name and number are those of a group."""
    by_name: bool = False
    other: Person | None = None
    """Someone else, who has this number on the roster."""


def _words(name: str) -> list[str]:
    # An LMS deletes apostrophes: N'Diaye is one word.
    return re.findall(r"[^\W_]+", re.sub("['’`]", "", fold(name)))


def _spellings(name: str) -> set[str]:
    """With the surname first or last, and no spaces, as an LMS may write it."""
    words = _words(name)[:12]
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def is_anonymous(name: str) -> bool:
    """Whether an LMS has put this in place of a name, for anonymous marking."""
    return bool(name) and squashed(name) in ANONYMOUS


def same_name(ours: str, theirs: str) -> bool:
    """True also when either has a middle name more, a group's name in front, or is hidden."""
    if squashed(ours) in ANONYMOUS or squashed(theirs) in ANONYMOUS:
        return True
    a, b = set(_words(ours)), set(_words(theirs))
    return a <= b or b <= a or not _spellings(ours).isdisjoint(_spellings(theirs))


def group_key(name: str) -> str:
    """What is left of a group's name once an LMS has made a file name of it."""
    kept = re.sub(r"amp;|[&<>\"`|':\\/]", "", fold(html.unescape(name)))
    return " ".join(re.sub("[-_*?]", " ", kept).split())


def _loose(key: str) -> str:
    """As a spreadsheet leaves an id: 007 is 7."""
    key = fold(key.strip())
    return key.lstrip("0") if key.isdigit() else key


class Directory:
    """People by id, by their other keys, and by name."""

    def __init__(self, people: Iterable[Person], source: str) -> None:
        self.source = source
        self.ids: dict[str, Person] = {}
        self._keys: dict[str, list[Person]] = defaultdict(list)
        self._names: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            self.ids[person.id] = person
            logins = (key.partition("@")[0] for key in person.keys)
            for key in {_loose(key) for key in (person.id, *person.keys, *logins)}:
                self._keys[key].append(person)
            for spelling in _spellings(person.name):
                self._names[spelling].append(person)

    def with_key(self, key: str, *, id_first: bool = True) -> list[Person]:
        return [self.ids[key]] if id_first and key in self.ids else self._keys.get(_loose(key), [])

    def with_name(self, name: str) -> list[Person]:
        return self._names.get("".join(_words(name)), [])

    def rows_of(self, student: Author) -> list[Person]:
        """Those whom a student of the gradebook may be: by their id, or else by their name."""
        return self.with_key(student.id) or self.with_name(student.name or student.id)

    def only(
        self, people: Sequence[Person], who: str, written_at: tuple[str, int] | None = None
    ) -> Person | None:
        """The one whom `who` fits, if any. `written_at` is the file and line that name them."""
        if len(people) <= 1:
            return people[0] if people else None
        ids, source = tell("input.and").join(p.id for p in people[:5]), self.source
        if not written_at:
            raise UserError(msg("input.ambiguous", who=who, people=ids, source=source))
        file, line = written_at
        raise UserError(
            msg("input.ambiguous-member", file=file, line=line, who=who, people=ids, source=source)
        )


class Matcher:
    def __init__(self, roster: Roster) -> None:
        self.roster, self._downloads = roster, download_formats()
        self.directory = Directory(roster.people, roster.table.source)
        self.groups: dict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            if person.group:
                self.groups[group_key(person.group)].append(person)

    def match(self, author: Author, origin: Origin, other_ids: Sequence[str] = ()) -> Match:
        """Who on the roster this author is: one person, a group's members, or nobody."""
        lms, listed, form = origin.lms, self.roster.lms, self.roster.format
        if lms and listed and lms != listed and keeps_grades(lms) and keeps_grades(listed):
            titles = systems.titles()
            raise UserError(
                msg(
                    "input.other-lms",
                    source=self.directory.source,
                    listed=titles[listed],
                    lms=titles[lms],
                )
            )
        if author.id == UNCLAIMED:
            return Match()
        download = self._downloads.get(lms or "")
        groups = download.groups if download else None
        downloaded = origin.number == author.id and not origin.group
        members = self.groups.get(group_key(author.name)) if downloaded else None
        # Groups keep their names from one assignment to the next, so they prove nothing.
        names = origin.download or "", PurePath(self.directory.source).name
        if members and form.of_two_assignments and form.of_two_assignments(*names):
            raise UserError(self._foreign(author))
        if members and groups == "own number":
            return Match(tuple(members), group=True)
        if listed == lms and form.has_download_numbers:
            person = self.directory.ids.get(author.id)
            if person and (groups == "member's number" or same_name(author.name, person.name)):
                return Match((person,))
            if downloaded:
                return Match(other=person)
        who, by_login = label(author), bool(download and download.ids_are_logins)
        # A folder's name may be one person's student number and another's number in the LMS.
        numbered = {
            person.id: person
            for key in (author.id, *other_ids)
            for person in self.directory.with_key(key, id_first=not form.has_download_numbers)
            if by_login
            or same_name(author.name, person.name)
            or squashed(author.name) == squashed(person.group)
        }
        if found := self.directory.only([*numbered.values()], who):
            return Match((found,))
        if downloaded and listed == lms and by_login:
            return Match()
        named = self.directory.only(self.directory.with_name(author.name or author.id), who)
        return Match((named,), by_name=True) if named else Match()

    def check(self, matches: Sequence[tuple[Author, Match]]) -> None:
        """Refuses a roster that is not these hand-ins', or on which two of them are one person."""
        source = self.directory.source
        matches = [(author, match) for author, match in matches if author.id != UNCLAIMED]
        found = [match for _, match in matches if match.people]
        wrong = sum(match.other is not None for _, match in matches)
        # Groups that the worksheet says have handed in nothing.
        idle = sum(m.group and all(p.submitted is False for p in m.people) for m in found)
        if matches and (
            not found or (wrong > 1 and 10 * wrong > len(found)) or 2 * idle > len(found)
        ):
            raise UserError(self._foreign(matches[0][0]))
        claimed: dict[tuple[str, bool], Author] = {}
        for author, match in matches:
            for person in match.people:
                first = claimed.setdefault((person.id, match.group), author)
                if first.id != author.id:
                    raise UserError(
                        msg(
                            "input.both-fit",
                            first=first.id,
                            second=author.id,
                            person=person.name or person.id,
                            source=source,
                        )
                    )

    def _foreign(self, author: Author) -> Message:
        source = self.directory.source
        hidden = (form.hidden_prefix for form in self._downloads.values())
        if author.id.startswith(tuple(filter(None, hidden))):
            return msg("input.anonymous", source=source)
        return msg(
            "input.other-class",
            source=source,
            example=author.name or author.id,
            advice=self.roster.format.if_foreign,
        )
