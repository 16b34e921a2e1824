"""Made-up classes in which no two files are the same, so that nothing is done once for all."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code, reference_files
from grader.results import Files

MISTAKE = "update-before-propagate"


def model_hand_in(mistake: str = "") -> Files:
    """The code, tests, report and figures of `mlp`, right or with a catalogued mistake."""
    assignment = load_assignment("mlp")
    way = load_mistakes(assignment)[mistake].ways[0] if mistake else {}
    return {**reference_files(assignment), **mutant(reference_code(assignment), mistake, way)}


def signed(files: Files, student: str) -> Files:
    """Code gets a statement of its own, and any other file a last line."""
    return {
        name: content
        + (f"\nAUTHOR = {student!r}\n" if name.endswith(".py") else f"\n{student}\n").encode()
        for name, content in files.items()
    }


def write_files(folder: Path, files: Mapping[str, bytes | str]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_class(folder: Path, hand_ins: Iterable[tuple[str, Files]]) -> Path:
    for student, files in hand_ins:
        write_files(folder / student, signed(files, student))
    return folder
