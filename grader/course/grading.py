"""What `grader grade` takes from a lab's course: its dates, its roster and its teams."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from grader.course.file import Course, Lab, read_course
from grader.course.opening import Say, join, open_course, place_in_course
from grader.course.register import Register
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.tables import file_content
from grader.messages import tell
from grader.pipeline.class_list import ABSENT
from grader.pipeline.terms import set_terms, terms_of

ROSTER_GIVEN, TEAMS_GIVEN = "roster of the course", "teams of the course"
"""Digests of the lists that the course last gave, which tell them from the lab's own."""
NO_TEAMS = b"team,student\n"


class LabOfCourse:
    def __init__(self, course: Course, lab: Lab) -> None:
        self.course, self.lab, self._register = course, lab, Register(course)
        self._register.teams(lab)  # a wrong list is refused before any work is graded

    def join(self, say: Say) -> None:
        """Put the course's dates in force. It comes before the gradebook is taken for grading."""
        join(self.course, self.lab, say).close()

    def lists(
        self, book: Gradebook, roster: Path | None, groups: Path | None, scratch: Path, say: Say
    ) -> tuple[Path | None, Path | None]:
        """The roster and the teams of a run that was given these. None is the lab's stored list.

        A roster of the lab's own stays, since it may hold the times of hand-ins.
        """
        stored, listed = book.blob("roster"), self.course.roster
        has_own = bool(roster or (stored and _digest(stored) != book.blob(ROSTER_GIVEN)))
        if listed and not has_own:
            roster = listed
            book.put_blob(ROSTER_GIVEN, _digest(file_content(listed)), personal=False)
        if groups or not listed:
            return roster, groups
        return roster, self._teams(book, has_own, scratch, say)

    def _teams(self, book: Gradebook, has_roster: bool, scratch: Path, say: Say) -> Path | None:
        """The course's, on a first run only: teams made since must not take over earlier work."""
        source, stored = self._register.source_of_teams(self.lab), book.blob("groups")
        (alone := scratch / "teams.csv").write_bytes(NO_TEAMS)
        wanted = source if isinstance(source, Path) else self.course.roster if source else alone
        assert wanted
        if has_roster and self.lab.teams is True:
            return None  # those of its own roster
        digest, is_first = _digest(file_content(wanted)), book.blob(ABSENT) is None
        # Forgetting someone empties the stored list.
        if (stored is None and is_first) or (stored == b"" and digest == book.blob(TEAMS_GIVEN)):
            book.put_blob(TEAMS_GIVEN, digest, personal=False)
            return wanted
        if (stored or NO_TEAMS) != file_content(wanted):
            say([tell("course-file.teams-kept", lab=self.lab.id)])
        return None if stored is not None or has_roster else alone

    def enrol(self, say: Say) -> None:
        """Add the course's students who are not in the lab, once its hand-ins are in."""
        with open_course(replace(self.course, labs={self.lab.id: self.lab}), say):
            pass


def lab_to_grade(file: Path, lab: str | None) -> LabOfCourse:
    course = read_course(file)
    return LabOfCourse(course, course.lab(lab))


def course_of_folder(folder: Path, say: Say) -> LabOfCourse | None:
    """The course that an output folder is part of. One that its course has dropped leaves it."""
    try:
        book = Gradebook.open(folder)
    except UserError:  # there is none yet, or it is for the command to report
        return None
    with book:
        if (terms := terms_of(book)) is None:
            return None
        if found := place_in_course(book):
            return LabOfCourse(*found)
        try:
            read_course(Path(terms.course))
        except UserError as error:
            say([tell("course-file.unread", file=terms.course, cause=error.message)])
        else:
            set_terms(book, None)
            say([tell("course-file.left", file=terms.course, folder=folder)])
        return None


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
