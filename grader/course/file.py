"""Reads a course file."""

import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

import msgspec
from msgspec import Meta, Struct

from grader.assignment.folders import SETTINGS_FILE
from grader.errors import UserError
from grader.gradebook.lti import TOTAL
from grader.messages import Language, Message, Text, msg
from grader.pipeline.terms import Terms
from grader.scoring import in_zone
from grader.settings.base import Section
from grader.settings.lateness import Lateness
from grader.settings.policy import Policy
from grader.settings.reading import place_in, read_as
from grader.support.paths import located
from grader.support.stamps import stamp_of

MOST_LABS = 50
LAB_ID = re.compile("[a-z0-9][a-z0-9_-]{0,39}")
"""It goes into addresses and folder names."""

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Keys = dict[str, Any]


class StaffEntry(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    email: str = ""
    role: Literal["instructor", "marker"] = "marker"
    groups: tuple[str, ...] = ()
    """The roster's groups whose work they mark."""


class LabTable(Section, frozen=True):
    """[labs.ID]"""

    weight: Annotated[float, Meta(ge=0, le=1e6)] = 1
    assignment: str = ""
    """A folder, or a bundled name. By default, the lab's id."""
    out: str = ""
    opens: datetime | None = None
    due: datetime | None = None
    teams: bool | str = True
    """Whether the course's teams hold here, or the file of the lab's own."""
    excused: tuple[str | int, ...] = ()
    aliases: dict[str, str | int] = {}
    lateness: Keys = {}
    policy: Keys = {}


class CourseTables(Section, frozen=True):
    title: Annotated[str, Meta(min_length=1)] | Text
    labs: Annotated[dict[str, LabTable], Meta(min_length=1, max_length=MOST_LABS)]
    out: str = ""
    language: Language | None = None
    timezone: str = ""
    scale: Positive = 100
    round_to: Positive = 0.01
    roster: str = ""
    teams: str = ""
    excused: tuple[str | int, ...] = ()
    """From every lab, as are those who have left the course."""
    aliases: dict[str, str | int] = {}
    staff: tuple[StaffEntry, ...] = ()
    lateness: Keys = {}
    policy: Keys = {}


class Lab(Struct, frozen=True):
    """One lab of a course, with its paths made whole."""

    id: str
    assignment: str
    """As `load_assignment` takes it."""
    folder: Path
    weight: float
    opens: datetime | None
    teams: Path | bool
    """The file of its teams. True if the roster has them, and False if everyone works alone."""
    excused: tuple[str, ...]
    aliases: dict[str, str]
    """An id in this lab → one that the roster has."""
    terms: Terms


class Course(Struct, frozen=True):
    file: Path
    title: Text
    folder: Path
    language: Language | None
    timezone: str
    scale: float
    round_to: float
    roster: Path | None
    aliases: dict[str, str]
    staff: tuple[StaffEntry, ...]
    labs: dict[str, Lab]

    def lab(self, id: str | None) -> Lab:
        if id not in self.labs:
            raise UserError(msg("course-file.which-lab", file=self.file, labs=list(self.labs)))
        return self.labs[id]

    def stamp(self) -> str:
        """Changes when the file, or a list that it names, is edited."""
        paths = {self.file, self.roster, *(lab.teams for lab in self.labs.values())}
        files = sorted(path for path in paths if isinstance(path, Path) and path.is_file())
        return stamp_of([file.read_bytes() for file in files])


def read_course(file: Path) -> Course:
    """Paths in the file start from its own folder."""
    if not file.is_file():
        raise UserError(msg("input.no-such-path", path=file))
    file = file.resolve()
    tables = read_as(file, CourseTables)
    folder = located(file.parent, tables.out or f"{file.stem}-grades")
    _check_terms(file, tables, tables)
    labs = {id: _lab(file, tables, folder, id) for id in tables.labs}
    taken = {folder.resolve()}
    for lab in labs.values():
        if lab.folder.resolve() in taken:
            _refuse(file, msg("course-file.folder-twice", folder=lab.folder), "labs", lab.id)
        taken.add(lab.folder.resolve())
    if not any(lab.weight for lab in labs.values()):
        _refuse(file, msg("course-file.no-weight"), "labs")
    needs_roster = (
        tables.teams
        or tables.aliases
        or any(lab.aliases or isinstance(lab.teams, Path) for lab in labs.values())
    )
    if needs_roster and not tables.roster:
        raise UserError(msg("course-file.needs-roster", file=file))
    return Course(
        file,
        Text(en=tables.title) if isinstance(tables.title, str) else tables.title,
        folder,
        tables.language,
        tables.timezone,
        tables.scale,
        tables.round_to,
        located(file.parent, tables.roster) if tables.roster else None,
        _as_text(tables.aliases),
        tables.staff,
        labs,
    )


def _lab(file: Path, course: CourseTables, course_folder: Path, id: str) -> Lab:
    table, here = course.labs[id], file.parent
    if id == TOTAL or not LAB_ID.fullmatch(id):
        _refuse(file, msg("course-file.bad-id", id=id, total=TOTAL), "labs", id)
    _check_terms(file, course, table, "labs", id)
    for key, time in (("opens", table.opens), ("due", table.due)):
        if time and not (time.tzinfo or course.timezone):
            _refuse(file, msg("course-file.needs-zone"), "labs", id, key)
    clock = Lateness(timezone=course.timezone)
    opens = table.opens and in_zone(clock, table.opens)
    if opens and table.due and opens >= in_zone(clock, table.due):
        _refuse(file, msg("course-file.opens-late"), "labs", id, "opens")

    dates = {"timezone": course.timezone, "due": table.due}
    lateness = course.lateness | table.lateness | {k: v for k, v in dates.items() if v}
    name = table.assignment or id
    teams = (course.teams or True) if table.teams is True else table.teams
    return Lab(
        id,
        str(beside) if ((beside := located(here, name)) / SETTINGS_FILE).is_file() else name,
        located(here, table.out) if table.out else usual_folder(course_folder, id),
        table.weight,
        opens,
        located(here, teams) if teams and isinstance(teams, str) else bool(teams),
        tuple(map(str, course.excused + table.excused)),
        _as_text(course.aliases | table.aliases),
        Terms(str(file), id, *map(_as_stored, (lateness, course.policy | table.policy))),
    )


def usual_folder(course_folder: Path, lab: str) -> Path:
    """Where a lab is kept that has no `out` of its own."""
    return course_folder / "labs" / lab


def _check_terms(
    file: Path, course: CourseTables, table: CourseTables | LabTable, *keys: str
) -> None:
    """Check each key alone, here where its line is known. The assignment may give the rest."""
    try:
        Lateness(timezone=course.timezone)
    except ValueError as error:
        _refuse(file, msg("error.text", text=f"{error}."), "timezone")
    for key in {"due", "timezone"} & table.lateness.keys():
        _refuse(file, msg("course-file.misplaced", key=key), *keys, "lateness", key)
    if "extensions" in table.lateness:
        _refuse(file, msg("course-file.no-extensions"), *keys, "lateness", "extensions")
    whole = {"due": datetime.now(), "timezone": "UTC"}
    for name, kind, given, rest in (
        ("lateness", Lateness, table.lateness, whole),
        ("policy", Policy, table.policy, {}),
    ):
        for key, value in given.items():
            try:
                msgspec.convert(rest | {key: value}, kind)
            except msgspec.ValidationError as error:
                cause = str(error).partition(" - at `")[0]
                _refuse(file, msg("course-file.bad-key", cause=cause, key=key), *keys, name, key)


def _as_stored(keys: Keys) -> Keys:
    """As they come back from the gradebook, so that the two compare equal."""
    return msgspec.json.decode(msgspec.json.encode(keys), type=Keys)


def _as_text(aliases: dict[str, str | int]) -> dict[str, str]:
    return {own: str(listed) for own, listed in aliases.items()}


def _refuse(file: Path, why: Message, *keys: str) -> NoReturn:
    raise UserError(msg("course-file.at", place=place_in(file, keys), why=why))
