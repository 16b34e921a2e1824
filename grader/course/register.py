"""The people of a course, and which of them a row of a lab's gradebook is.

One student has many ids: a folder's name, a number that Moodle makes for each assignment, an LTI
visitor's. Whoever cannot be placed for certain is a *stranger*, who gets a row apart and no total.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from grader.course.file import Course, Lab
from grader.errors import UserError
from grader.gradebook.lti import is_visitor
from grader.intake.enrolment import teams_on_roster
from grader.intake.matching import Directory, is_anonymous, same_name
from grader.intake.roster import Person, is_no_team, read_roster
from grader.intake.tables import file_content
from grader.intake.teams import read_groups
from grader.messages import msg
from grader.results import Author

SET_APART = " (roster)"
"""Added to a student's id in a lab where someone else has it, as `grader grade` does."""


class Register:
    def __init__(self, course: Course) -> None:
        self._course, source = course, str(course.roster or "")
        self.roster = read_roster(file_content(course.roster), source) if course.roster else None
        self.people = {person.id: person for person in self.roster.people} if self.roster else {}
        if any(person.submitted is not None for person in self.people.values()):
            raise UserError(msg("course-file.one-labs-roster", file=source))
        self._teams = cache(self._read_teams)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self.people.values(), str(self._course.roster))

    def named(self, text: str) -> str:
        """The id of the student whom the course file names by an id, a login or a whole name."""
        if not self.roster or text in self.people:
            return text
        found = self._directory.with_key(text) or self._directory.with_name(text)
        if len(found) != 1:
            course = self._course
            raise UserError(
                msg("course-file.who-is", file=course.file, id=text, roster=course.roster)
            )
        return found[0].id

    def with_keys(self, keys: Iterable[str], name: str) -> str | None:
        """The one student who has one of these ids, logins or addresses, and this name."""
        for key in keys:
            found = [p for p in self._directory.with_key(key) if same_name(name, p.name)]
            if len(found) == 1:
                return found[0].id
        return None

    def find(self, author: Author, keys: Sequence[str] = ()) -> str | None:
        """The student whose row this is. `keys` are what the lab's own roster lists beside it.

        A visitor is never found by their name, which some LMSs let them choose.
        """
        listed = self.people.get(author.id.removesuffix(SET_APART))
        if listed and author.name == listed.name:
            return listed.id
        if is_visitor(author.id):
            return None
        name = "" if author.name == author.id else author.name
        if is_anonymous(name):  # its number is the LMS's, and may be anybody's on the roster
            return self.with_keys(keys, "")
        if found := self.with_keys([*keys, author.id.removesuffix(SET_APART)], name):
            return found
        named = self._directory.with_name(name or author.id)
        return named[0].id if len(named) == 1 else None

    def keys_of(self, student: str) -> tuple[str, ...]:
        """A student's other ids on the roster."""
        return self.people[student].keys if student in self.people else ()

    def groups(self) -> dict[str, str]:
        """The tutorial group of each student who has one."""
        if not self.roster:
            return {}
        table = self.roster.table
        cells = {id: table.cell(p.row, "group") for id, p in self.people.items() if p.row}
        return {id: group for id, group in cells.items() if not is_no_team(group)}

    def teams(self, lab: Lab) -> list[list[str]]:
        """The ids of each team of two or more."""
        return self._teams(self.source_of_teams(lab))

    def source_of_teams(self, lab: Lab) -> Path | bool:
        """As `Lab.teams`. A roster's column `group` is for markers, however small the groups."""
        roster = self.roster
        has_teams = roster and (roster.table.columns("team") or roster.format.groups_are_teams)
        return bool(has_teams) if lab.teams is True else lab.teams

    def _read_teams(self, source: Path | bool) -> list[list[str]]:
        if not (self.roster and source):
            return []
        if isinstance(source, Path):
            teams = read_groups(file_content(source), str(source), self._directory, complete=True)
        else:
            teams = teams_on_roster(self.roster, self.people.values(), [])
        return [_ids(team) for team in teams.values() if len(team) > 1]


def _ids(people: Iterable[Person]) -> list[str]:
    return [person.id for person in people]
