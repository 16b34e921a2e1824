"""nbgrader and Otter, each installed in a virtual environment of its own.

Both run without a container, and neither writes feedback. Each worker is one process that grades
its whole share of the class, so the tool itself is imported once.
"""

import csv
import json
import os
import sys
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from uv import find_uv_bin

from benchmarks.classes import write_files
from benchmarks.measuring import run, stopwatch
from benchmarks.peers.workload import CHECKS_SOURCE, FILE, Task, Trial, for_each_check
from grader.sandbox.environment import VARIABLES, fingerprint
from grader.support.paths import cache_dir

NBGRADER, OTTER = "nbgrader==0.9.6", "otter-grader==7.0.0"

NBGRADER_CHECK = 'checks.run("{name}", globals())'
NBGRADER_SETTINGS = """\
c.CourseDirectory.course_id = "course"
c.Execute.shutdown_kernel = "immediate"
"""
OTTER_HEAD = """\
from otter.test_files import test_case
from support import checks

OK_FORMAT = False
name = "common"
"""
OTTER_CHECK = """
@test_case(points=1)
def test_{name}(env):
    checks.run("{name}", env)
"""
OTTER_WORKER = """
import json, sys
from otter.api import grade_submission
graded = [grade_submission(path, "autograder.zip", quiet=True) for path in sys.argv[1:]]
print(json.dumps([results.total / results.possible for results in graded]))
"""


class Tool:
    """A package with the libraries that students import, compiled, and kept in the cache."""

    def __init__(self, requirement: str) -> None:
        packages = [requirement, f"numpy=={np.__version__}", "matplotlib", "ipykernel"]
        home = cache_dir() / "peers" / fingerprint(sys.version, packages)
        self.programs = home / "bin"
        self.variables = {
            **os.environ,
            **VARIABLES,
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
            # Neither the user's own settings nor their kernels
            **{name: str(home / name) for name in ("IPYTHONDIR", "JUPYTER_CONFIG_DIR")},
            "JUPYTER_PREFER_ENV_PATH": "1",
        }
        if not (home / "installed").exists():
            print(f"Installing {requirement} in {home}. This is done once.", file=sys.stderr)
            uv = find_uv_bin()
            run(uv, "venv", "--allow-existing", "--python", sys.executable, home)
            run(uv, "pip", "install", "--compile-bytecode", "--python", home, *packages)
            (home / "installed").touch()

    def run(self, folder: Path, program: str, *arguments: object) -> str:
        return run(self.programs / program, *arguments, cwd=folder, env=self.variables)


def nbgrader(task: Task) -> Trial:
    """Each worker has a course folder of its own, so that none waits for another's database."""
    tool = Tool(NBGRADER)

    def command(worker: int, *arguments: str) -> None:
        tool.run(task.folder / str(worker), "nbgrader", *arguments)

    def lay_out(worker: int, students: list[str]) -> None:
        course = task.folder / str(worker)
        files = {"source/lab/lab.ipynb": _source_notebook(), "source/lab/checks.py": CHECKS_SOURCE}
        write_files(course, files | {"nbgrader_config.py": NBGRADER_SETTINGS})
        command(worker, "generate_assignment", "lab")
        notebook = json.loads((course / "release/lab/lab.ipynb").read_bytes())
        for student in students:
            notebook["cells"][0]["source"] = task.code[student]
            write_files(course, {f"submitted/{student}/lab/lab.ipynb": json.dumps(notebook)})

    task.in_parallel(lay_out)
    with stopwatch() as span:
        task.in_parallel(lambda worker, _: command(worker, "autograde", "lab"))
    task.in_parallel(lambda worker, _: command(worker, "export"))
    tables = (file.read_text("utf-8").splitlines() for file in task.folder.glob("*/grades.csv"))
    rows = (row for table in tables for row in csv.DictReader(table))
    return Trial(span, {r["student_id"]: float(r["score"]) / float(r["max_score"]) for r in rows})


def _source_notebook() -> str:
    """nbgrader gives points by the cell, so each check has one."""

    def cell(name: str, source: str, **role: Any) -> dict[str, Any]:
        plain = {"grade": False, "solution": False, "locked": True, "task": False}
        marking = {"schema_version": 3, "grade_id": name, **plain, **role}
        return {"source": source, "metadata": {"nbgrader": marking}}

    cells = [cell("answer", "", solution=True, locked=False), cell("imports", "import checks")]
    for number, source in enumerate(for_each_check(NBGRADER_CHECK)):
        cells.append(cell(f"check{number}", source, grade=True, points=1))
    v4: Any = nbformat.v4
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [v4.new_code_cell(**cell) for cell in cells]
    return str(v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})))


def otter(task: Task) -> Trial:
    """Through Otter's API, with all the checks in one test file."""
    tool = Tool(OTTER)
    tests = "".join([OTTER_HEAD, *for_each_check(OTTER_CHECK)])
    # The checks are in a folder, since Otter allows no second script beside the student's.
    write_files(task.folder, {"tests/common.py": tests, "support/checks.py": CHECKS_SOURCE})
    write_files(task.folder / "class", {f"{who}/{FILE}": code for who, code in task.code.items()})
    tool.run(task.folder, "otter", "generate", "support")

    def work(_: int, students: list[str]) -> dict[str, float]:
        paths = (f"class/{student}/{FILE}" for student in students)
        said = tool.run(task.folder, "python", "-c", OTTER_WORKER, *paths)
        return dict(zip(students, json.loads(said.splitlines()[-1]), strict=True))

    with stopwatch() as span:
        shares = task.in_parallel(work)
    return Trial(span, {student: mark for share in shares for student, mark in share.items()})
