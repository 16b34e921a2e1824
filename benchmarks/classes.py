"""Made-up classes in which no two files are the same, so that nothing is done once for all."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code, reference_files
from grader.results import Files

MISTAKE = "update-before-propagate"
END_OF_SENTENCE = re.compile(rb"(?<=[a-z]{3})\.(?=\s)")
AS_LETTERS = str.maketrans("0123456789", "bcdfghjklm")
"""Sentences that differ only by their numbers count as the same."""


def model_hand_in(mistake: str = "") -> Files:
    """The code, tests, report and figures of `mlp`, right or with a catalogued mistake."""
    assignment = load_assignment("mlp")
    way = load_mistakes(assignment)[mistake].ways[0] if mistake else {}
    return {**reference_files(assignment), **mutant(reference_code(assignment), mistake, way)}


def signed(files: Files, student: str) -> Files:
    """Code gets a statement of its own, each sentence of Markdown a word, and the rest a line."""
    word = student.translate(AS_LETTERS).encode()

    def own(name: str, content: bytes) -> bytes:
        if name.endswith(".md"):
            return END_OF_SENTENCE.sub(b" %b." % word, content)
        line = f"AUTHOR = {student!r}" if name.endswith(".py") else student
        return content + f"\n{line}\n".encode()

    return {name: own(name, content) for name, content in files.items()}


def write_files(folder: Path, files: Mapping[str, bytes | str]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_class(folder: Path, hand_ins: Iterable[tuple[str, Files]]) -> Path:
    for student, files in hand_ins:
        write_files(folder / student, signed(files, student))
    return folder
