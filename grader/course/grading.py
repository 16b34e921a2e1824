"""What `grader grade` takes from a lab's course: its dates, its roster and its teams."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.file import Course, Lab, read_course
from grader.course.opening import Say, join, open_course, place_in_course
from grader.course.register import Register
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.tables import file_content
from grader.messages import tell
from grader.pipeline.terms import set_terms, terms_of

ROSTER_GIVEN = "roster of the course"
"""A digest of the roster that the course last gave, which tells it from one of the lab's own."""
NO_TEAMS = b"team,student\n"


class LabOfCourse(NamedTuple):
    course: Course
    lab: Lab

    def join(self, say: Say) -> None:
        """Put the course's dates in force. It comes before the gradebook is taken for grading."""
        Register(self.course).teams(self.lab)  # a wrong list is refused before any work is graded
        join(self.course, self.lab, say).close()

    def roster(self, book: Gradebook) -> Path | None:
        """The course's, unless the lab was given one of its own, which may hold hand-in times."""
        stored, roster = book.blob("roster"), self.course.roster
        if roster is None or (stored and _digest(stored) != book.blob(ROSTER_GIVEN)):
            return None
        book.put_blob(ROSTER_GIVEN, _digest(file_content(roster)), personal=False)
        return roster

    def groups(self, book: Gradebook, scratch: Path, say: Say) -> Path | None:
        """The course's teams, on a first run. Later teams must not take over earlier work."""
        teams, stored = self.lab.teams, book.blob("groups")
        if teams is True:
            return None
        file = teams or scratch / "teams.csv"
        if teams is False:
            file.write_bytes(NO_TEAMS)
        if stored and stored != file_content(file):
            say([tell("course-file.teams-kept", lab=self.lab.id)])
        return None if stored else file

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
