"""Writes the files of a made-up course of the two bundled labs, as an instructor would."""

from datetime import date, timedelta
from pathlib import Path

from grader.assignment import load_assignment, write_folder
from grader.authoring.demo import hand_ins
from grader.messages import Language

FILE = "course.toml"
COURSE = """\
title = {{ en = "Neural networks", fr = "Réseaux de neurones" }}
language = "{language}"
timezone = "Europe/Paris"
roster = "roster.csv"
out = "grades"

[labs.nn-intro]
assignment = "nn-intro-short"
weight = 1
due = {first} 23:59:00

[labs.mlp]
weight = 3
due = {second} 23:59:00

[[staff]]
name = "Ada Marker"
email = "ada@example.edu"
groups = ["A"]

[[staff]]
name = "Max Marker"
email = "max@example.edu"
groups = ["B"]
"""
SHORT_INTRO = """\
extends = "nn-intro"

# It needs TensorFlow and a data set.
[parts.fashion]
enabled = false
"""


def write_course(folder: Path, language: Language) -> Path:
    """Gives the course file. A file that is there already stays, with any edit made to it."""
    names = [name for name, _, _ in hand_ins(load_assignment("mlp"))]
    roster = [f"{1001 + n},{name},{'AB'[n % 2]}\n" for n, name in enumerate(names)]
    first, second = (date.today() - timedelta(days) for days in (28, 7))
    files = {
        FILE: COURSE.format(language=language, first=first, second=second),
        "roster.csv": "".join(["id,name,group\n", *roster]),
        "nn-intro-short/assignment.toml": SHORT_INTRO,
    }
    write_folder(folder, {n: t.encode() for n, t in files.items() if not (folder / n).exists()})
    return folder / FILE
