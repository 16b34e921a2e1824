"""The table of a course: its students against its labs."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache, lru_cache

from grader.course.column import Cell, Column
from grader.course.file import Course
from grader.course.register import Register
from grader.course.total import Entry, Hold, Row, row_of
from grader.gradebook import Gradebook
from grader.gradebook.lti import known_people
from grader.gradebook.statements import now
from grader.intake.matching import same_name
from grader.results import Author
from grader.scoring.deadlines import is_released_by, on_clocks
from grader.settings import Part, Settings
from grader.settings.lateness import Lateness
from grader.settings.policy import Policy
from grader.support.text import fold

_folded = lru_cache(maxsize=50_000)(fold)


class Table:
    def __init__(
        self, course: Course, home: Gradebook, register: Register, books: Mapping[str, Gradebook]
    ) -> None:
        self.course, self.register, self.home = course, register, home
        self.columns = {id: Column(lab, books[id], register) for id, lab in course.labs.items()}
        self.settings = settings_of(course, {id: c.settings for id, c in self.columns.items()})
        self.people: dict[str, Author] = {}
        """The roster and the strangers, by name, as of the last `refresh`."""
        self._last: tuple[object, list[Row]] = None, []

    def percent(self, lab: str) -> float:
        """A lab's share of the total."""
        labs = self.course.labs
        return round(100 * labs[lab].weight / sum(each.weight for each in labs.values()), 1)

    def local(self, time: datetime, lab: str) -> datetime:
        """On the clocks of one lab."""
        return on_clocks(self.columns[lab].settings.lateness, time)

    def refresh(self) -> None:
        """Take in what has changed in any lab."""
        visitors = known_people(self.home)
        people = {id: Author(id, person.name) for id, person in self.register.people.items()}
        for column in self.columns.values():
            column.refresh(visitors)
            for id, stranger in column.strangers.items():
                if id not in people or not people[id].name:
                    people[id] = stranger
        for erased in self.home.forgotten(people):
            del people[erased]
        if people != self.people:
            self.home.enrol(people.values())
            by_name = sorted(people.values(), key=lambda p: (_folded(p.name or p.id), p.id))
            self.people = {person.id: person for person in by_name}

    def rows(self) -> list[Row]:
        """Everyone's, by name, as of now. It is the same list for as long as nothing changes."""
        self.refresh()
        people, moment = self.people, now()
        cells = {id: column.cells for id, column in self.columns.items()}
        past = [
            {due for due in column.dues if is_released_by(column.settings, False, due, moment)}
            for column in self.columns.values()
        ]
        grounds = people, cells, past, [column.settings for column in self.columns.values()]
        if (last := self._last)[0] != grounds:
            last = self._last = grounds, self._rows(people.values(), cells)
        return last[1]

    def rows_afresh(self, people: Iterable[Author]) -> list[Row]:
        """These people's, with each grade scored again from its lab's gradebook."""
        people = list(people)
        ids = [person.id for person in people]
        return self._rows(people, {id: c.read_afresh(ids) for id, c in self.columns.items()})

    def _rows(
        self, people: Iterable[Author], cells: Mapping[str, Mapping[str, list[Cell]]]
    ) -> list[Row]:
        moment = now()
        readers = {id: _reader(column, cells[id], moment) for id, column in self.columns.items()}
        return [
            row_of(
                self.settings,
                person,
                {id: read(person.id) for id, read in readers.items()},
                *self._holds_on(person),
            )
            for person in people
        ]

    def _holds_on(self, person: Author) -> list[Hold]:
        """With no roster, one id is taken for one student only if its names agree."""
        if self.register.roster:
            return [] if person.id in self.register.people else [Hold("stranger")]
        return [
            Hold("two-names", id)
            for id, column in self.columns.items()
            if (own := column.strangers.get(person.id))
            and own.name not in (person.name, own.id)
            and not same_name(own.name, person.name)
        ]


def settings_of(course: Course, labs: Mapping[str, Settings]) -> Settings:
    """The course as an assignment whose parts are its labs. A total is released when final."""
    return Settings(
        name=course.file.stem,
        title=course.title,
        parts={
            id: Part(title=labs[id].title, points=lab.weight) for id, lab in course.labs.items()
        },
        language=course.language or next(iter(labs.values())).language,
        scale=course.scale,
        round_to=course.round_to,
        lateness=Lateness(timezone=course.timezone),
        policy=Policy(release="staff"),
    )


def _reader(
    column: Column, cells: Mapping[str, list[Cell]], moment: datetime
) -> Callable[[str], Entry]:
    """Gives a student's entry in one lab. Someone who has no row there has handed in nothing."""
    settings = column.settings
    nothing = [Cell("", 0, 0, "missing", None, column.max_score, column.due, False)]
    is_shown = cache(lambda released, due: is_released_by(settings, released, due, moment))

    def read(student: str) -> Entry:
        cell, *others = cells.get(student) or nothing
        other_ids = tuple(other.student for other in others) if others else ()
        shown, excused = is_shown(cell.released, cell.due), student in column.excused
        return Entry(cell, shown, excused, other_ids, bool(column.unowned))

    return read
