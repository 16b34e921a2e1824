"""One lab's grades in brief, by the course's ids: a column of the course's table."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from grader.course.file import Lab
from grader.course.register import SET_APART, Register
from grader.gradebook import Gradebook
from grader.gradebook.lti import is_visitor
from grader.intake.roster import Person, read_roster
from grader.marking.sharing import Marked
from grader.results import Author
from grader.scoring import Grade, in_zone, part_maxima
from grader.scoring.points import tidy
from grader.support.engine import engine_version
from grader.support.stamps import stamp_of

KEPT, LENT = "course cells", "names of the course"

Standing = Literal["missing", "ungraded", "review", "to-mark", "final"]


class Cell(Struct, frozen=True, array_like=True, gc=False):
    """What the course needs of one student's grade in one lab."""

    student: str
    """Their id in the lab."""
    version: int
    attempt: int
    """0 if they have handed in nothing, even when staff have set their total."""
    standing: Standing
    score: float | None
    max_score: float
    due: datetime | None
    released: bool
    """By staff. The clock may have released it too."""

    @classmethod
    def of(cls, grade: Grade) -> "Cell":
        standing: Standing = "review" if grade.doubts else "to-mark" if grade.reviews else "final"
        if grade.score is None:
            standing = "missing" if grade.state == "missing" else "ungraded"
        own = grade.student.id, grade.version, grade.attempt
        return cls(*own, standing, grade.score, grade.max_score, grade.due, grade.released)


class Column:
    """It holds what `refresh` last saw. Safe to share among threads."""

    def __init__(self, lab: Lab, book: Gradebook, register: Register) -> None:
        self.lab, self.book, self._register = lab, book, register
        self.settings = book.rubric.settings
        self.excused = {register.named(text) for text in lab.excused}
        self._aliases = {own: register.named(listed) for own, listed in lab.aliases.items()}
        self._lock = threading.Lock()
        self._found: dict[Author, str | None] = {}
        self._seen: object = None
        self._stamp, self._cells = "", dict[str, Cell]()
        self._is_kept = True
        self._secret, self._lent = book.secret, set[str]()
        self.dues: set[datetime | None] = set()
        self.students: dict[str, str] = {}
        """The course's id for each of the lab's."""
        self.strangers: dict[str, Author] = {}
        """Those who are not on the roster, by the course's id."""
        self.unowned: list[Author] = []
        """The strangers who have handed in, where there is a roster."""
        self.cells: dict[str, list[Cell]] = {}
        """By the course's id. The first counts, and any other is a second row with a grade."""

    @property
    def due(self) -> datetime | None:
        """The class's due date."""
        lateness = self.settings.lateness
        return lateness.due and in_zone(lateness, lateness.due)

    @property
    def max_score(self) -> float:
        return tidy(sum(part_maxima(self.settings).values()))

    def own_id(self, student: str) -> str:
        """The id that a student of the course has in this lab, or will have."""
        if is_visitor(student):  # their session may date from before they were placed
            student = self.course_id(student)
        if cells := self.cells.get(student):
            return cells[0].student
        return student + SET_APART * (student in self.students)

    def course_id(self, own: str) -> str:
        """The id in the course of someone who has this one in the lab."""
        return self.students.get(own, own)

    def on_roster(self, own: str) -> Person | None:
        """The course's row for someone who has this id in the lab."""
        return self._register.people.get(self.students.get(own, ""))

    def marked(self) -> list[Marked]:
        """How far each student's marking is."""
        everyone = (cell for cells in self.cells.values() for cell in cells)
        return [Marked(cell.student, cell.attempt, cell.standing == "final") for cell in everyone]

    def refresh(self, visitors: Mapping[str, str]) -> None:
        """Read the grades that have changed. `visitors` are those whom a launch has placed."""
        with self._lock:
            rubric, versions = self.book.rubric, self.book.versions()
            if (seen := (rubric, versions, visitors)) == self._seen:
                return
            self.settings = rubric.settings
            self._lent = msgspec.json.decode(self.book.blob(LENT) or b"[]", type=set[str])
            self._read_cells(versions)
            self._place(versions, visitors)
            self._seen = seen

    def read_afresh(self, students: Iterable[str]) -> dict[str, list[Cell]]:
        """These students' cells, from the gradebook itself. It is what a delivery rests on."""
        owners = {cell.student: s for s in students for cell in self.cells.get(s, ())}
        found = defaultdict(list)
        for grade in self.book.grades(owners):
            found[owners[grade.student.id]].append(Cell.of(grade))
        return found

    def keep(self) -> None:
        """Store the cells, so that the next command need not score the whole class again."""
        with self._lock:
            was_kept, self._is_kept = self._is_kept, True
            stamp, cells = self._stamp, self._cells.values()
        if not was_kept:  # outside the lock, for which a writer may be waiting
            graded = [cell for cell in cells if cell.attempt]
            self.book.put_blob(KEPT, stamp.encode() + msgspec.json.encode(graded))

    def _read_cells(self, versions: Mapping[Author, int]) -> None:
        stamp = stamp_of(engine_version(), self.book.blob("rubric"))
        if stamp != self._stamp:
            kept = self.book.blob(KEPT) or b""
            listed = kept[len(stamp) :] if kept.startswith(stamp.encode()) else b"[]"
            self._cells = {c.student: c for c in msgspec.json.decode(listed, type=list[Cell])}
        cells = {
            person.id: cell
            for person, version in versions.items()
            if (cell := self._cells.get(person.id)) and cell.version == version
        }
        for grade in self.book.grades(person.id for person in versions if person.id not in cells):
            cells[grade.student.id] = Cell.of(grade)
            self._is_kept = self._is_kept and not grade.attempt
        self._stamp, self._cells = stamp, cells
        self.dues = {cell.due for cell in cells.values()}

    def _place(self, people: Iterable[Author], visitors: Mapping[str, str]) -> None:
        students, strangers, cells = {}, {}, dict[str, list[Cell]]()
        listed = self._register.people
        for person in people:
            if (cell := self._cells.get(person.id)) is None:
                continue
            student = self._aliases.get(person.id) or visitors.get(person.id) or self._find(person)
            if student not in listed:
                student = f"{person.id} ({self.lab.id})" if person.id in listed else person.id
                strangers[student] = Author(student, person.name)
            students[person.id] = student
            if student in cells:
                cells[student] = _in_order([*cells[student], cell], student)
            else:
                cells[student] = [cell]
        self.students, self.strangers, self.cells = students, strangers, cells
        self.unowned = [p for id, p in strangers.items() if listed and cells[id][0].attempt]

    def is_nameless(self, person: Author) -> bool:
        """Whether the lab itself has no name for them. One that the course lent proves nothing."""
        return person.name in ("", person.id) or self._mark(person) in self._lent

    def lend_names(self, people: Collection[Author]) -> None:
        """Give these rows the roster's names, for pages and commands to use."""
        self._lent |= set(map(self._mark, people))
        self.book.enrol(people)
        self.book.put_blob(LENT, msgspec.json.encode(sorted(self._lent)), personal=False)

    def _mark(self, person: Author) -> str:
        """It outlives the erasure of the lab's lists, so it gives away neither id nor name."""
        return stamp_of(self._secret, person.id, person.name)

    def _find(self, person: Author) -> str | None:
        if self._lent and self._mark(person) in self._lent:
            person = Author(person.id)
        listed = self._register.people.get(person.id)
        if listed and listed.name == person.name:
            return listed.id
        if person not in self._found:
            self._found[person] = self._register.find(person, self._own_keys.get(person.id, ()))
        return self._found[person]

    @cached_property
    def _own_keys(self) -> dict[str, tuple[str, ...]]:
        """The logins and addresses on the roster with which the lab was graded."""
        stored = self.book.blob("roster")
        people = read_roster(stored, "roster").people if stored else ()
        return {person.id: person.keys for person in people}


def _in_order(cells: list[Cell], student: str) -> list[Cell]:
    """Those with a hand-in or a grade. If none has either, the one that the course did not make."""
    cells = sorted(cells, key=lambda cell: (not cell.attempt, cell.student == student))
    return [cell for cell in cells if cell.standing != "missing"] or cells[:1]
