"""From a folder, an archive or an LMS download to submissions and their files."""

from grader.intake.enrolment import ClassList, enrol
from grader.intake.entry import Entry
from grader.intake.inputs import read_input, read_upload
from grader.intake.programs import readers
from grader.intake.unpacking import unpack

__all__ = ["ClassList", "Entry", "enrol", "read_input", "read_upload", "readers", "unpack"]
