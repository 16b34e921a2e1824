"""Writes a made-up class from an assignment's reference, variants and mistakes."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from grader.assignment import Assignment, read_folder, write_folder
from grader.judge.mistakes import Way, load_mistakes, mutant
from grader.pipeline.catalogue import reference_code, reference_files
from grader.results import Files
from grader.settings.base import Section
from grader.settings.reading import read_as
from grader.support.disk import zipped

CLASS_FILE = "demo/class.toml"


class Student(Section, frozen=True):
    code: str = "reference"
    """`reference`, `nothing`, or a folder of the assignment such as `starter`."""
    mistakes: tuple[str, ...] = ()
    changes: Way = {}
    beside: tuple[str, ...] = ()
    """Patterns of the model hand-in's other files to add."""
    zipped: bool = False


def hand_ins(assignment: Assignment) -> Iterator[tuple[str, Student, Files]]:
    students = read_as(assignment.folder / CLASS_FILE, dict[str, Student])
    model, mistakes = reference_files(assignment), load_mistakes(assignment)
    bases = {"reference": reference_code(assignment), "nothing": {}}
    for name, student in students.items():
        code = student.code
        files = bases[code] if code in bases else read_folder(assignment.folder / code)
        for way in (*(mistakes[mistake].ways[0] for mistake in student.mistakes), student.changes):
            files = mutant(files, name, way)
        others = {n: model[n] for n in model if any(fnmatch(n, p) for p in student.beside)}
        yield name, student, {**others, **files}


def write_class(assignment: Assignment, folder: Path) -> None:
    for name, student, files in hand_ins(assignment):
        if student.zipped:
            # With no dates, so that a second demo finds nothing changed.
            write_folder(folder, {f"{name}.zip": zipped(files, dated=False)})
        else:
            write_folder(folder / name, files)
