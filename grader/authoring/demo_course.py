"""Writes the files of a made-up course of the two bundled labs, as an instructor would."""

from datetime import date, timedelta
from pathlib import Path
from string import Template

from grader.assignment import load_assignment, read_folder, write_folder
from grader.authoring.demo import hand_ins
from grader.messages import Language
from grader.support.paths import bundled

FILE = "course.toml"


def write_course(folder: Path, language: Language) -> Path:
    """Gives the course file. A file that is there already stays, with any edit made to it."""
    names = [name for name, _, _ in hand_ins(load_assignment("mlp"))]
    roster = [f"{1001 + n},{name},{'AB'[n % 2]}\n" for n, name in enumerate(names)]
    first, second = (date.today() - timedelta(days) for days in (28, 7))
    files = dict(read_folder(bundled("templates") / "demo"))
    course = Template(files[FILE].decode())
    files[FILE] = course.substitute(language=language, first=first, second=second).encode()
    files["roster.csv"] = "".join(["id,name,group\n", *roster]).encode()
    write_folder(folder, {n: data for n, data in files.items() if not (folder / n).exists()})
    return folder / FILE
