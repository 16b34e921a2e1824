"""Kits, work to put in them, and the commands that a student types."""

import json
import os
import re
import shutil
import subprocess
import sys

from grader.assignment import load_assignment, read_folder
from grader.authoring.starter import write_starter
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from tests.support.assignments import DATES
from tests.support.packaging import write_folder

MLP = load_assignment("mlp")
RIGHT = read_folder(MLP.reference)
RIGHT_DATES = (DATES / "reference/dates.py").read_text("utf-8")
WRONG_DATES = RIGHT_DATES.replace(" and (year % 100 != 0 or year % 400 == 0)", " or True")


def with_mistake(name):
    return RIGHT | mutant(reference_code(MLP), name, load_mistakes(MLP)[name].ways[0])


def dates(folder, files=None):
    """A small assignment, with these files added or replaced."""
    shutil.copytree(DATES, folder)
    write_starter(load_assignment(folder))
    write_folder(folder, {name: text.encode() for name, text in (files or {}).items()})
    return load_assignment(folder)


def variables(**more):
    """Bytecode is kept, as on a student's machine, and nothing puts our package in reach."""
    left_out = ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
    kept = {name: value for name, value in os.environ.items() if name not in left_out}
    return kept | {"PYTHONIOENCODING": "utf-8"} | more


def check(kit, *arguments, python=(sys.executable,), encoding="utf-8"):
    """The exit status, and all that was printed, on one line."""
    done = subprocess.run(
        [*python, "check.py", *arguments],
        cwd=kit,
        env=variables(PYTHONIOENCODING=encoding),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding=encoding,
        timeout=120,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def filled_in(notebook, solutions):
    """The starter notebook, with each class or function but its tests as these define it."""
    cells = json.loads(notebook)
    for cell in cells["cells"]:
        if header := re.match(r"(class|def) (?!test_)\w+", "".join(cell["source"])):
            pattern = rf"(?ms)^{header[0]}\b.*?(?=^\S|\Z)"
            cell["source"] = re.search(pattern, "\n".join(solutions))[0]
    return json.dumps(cells).encode()
