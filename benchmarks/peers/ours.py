"""The real `grader grade` command, in Docker, from its start to the last page."""

import json
from pathlib import Path

from benchmarks.classes import MISTAKE, model_hand_in, write_class, write_files
from benchmarks.measuring import grade, grades
from benchmarks.peers.workload import (
    CHECKS_SOURCE,
    FILE,
    WRONG,
    Task,
    Trial,
    for_each_check,
    one_file,
)
from grader.assignment import load_assignment

SETTINGS = """\
name = "common"
title = {{ en = "The common workload" }}
parts.forward = {{ points = 14, title = {{ en = "Forward pass" }} }}
parts.backward = {{ points = 14, title = {{ en = "Backward pass" }} }}
parts.xor = {{ points = 2, title = {{ en = "XOR" }} }}
code.names = ["CoucheNeurones", "PerceptronMultiCouches"]
code.repair = false  # the peers mend nothing, and all must give the same marks
sandbox.packages = {packages}
"""
IMPORTS = "from assignment.checks import CHECKS\nfrom grader.judge import check\n"
CHECK = '''
@check(part="{part}", points=1)
def test_{name}(student, rng):
    """Check {name}."""
    CHECKS["{name}"](student, rng)
'''


def write_assignment(folder: Path) -> Path:
    """The 30 checks as an assignment, on the same image as `mlp`."""
    packages = json.dumps(load_assignment("mlp").settings.sandbox.packages)
    files = {
        "assignment.toml": SETTINGS.format(packages=packages),
        "checks.py": CHECKS_SOURCE,
        "hidden/test_common.py": "".join([IMPORTS, *for_each_check(CHECK)]),
        f"reference/{FILE}": one_file(),
    }
    return write_files(folder, files)


def common(task: Task) -> Trial:
    write_files(task.folder / "class", {f"{who}/{FILE}": code for who, code in task.code.items()})
    return _graded(write_assignment(task.folder / "assignment"), task)


def whole(task: Task) -> Trial:
    """All the checks of `mlp`, on the same code with its unit tests, report and figures."""
    right, wrong = model_hand_in(), model_hand_in(MISTAKE)
    hand_ins = ((who, wrong if who == WRONG else right) for who in task.code)
    write_class(task.folder / "class", hand_ins)
    return _graded("mlp", task)


def _graded(assignment: str | Path, task: Task) -> Trial:
    out = task.folder / "out"
    span = grade(assignment, task.folder / "class", out, task.jobs, "--sandbox", "docker")
    assert len(list(out.glob("feedback/*.html"))) == len(task.code)
    marks = {row["student"]: float(row["score"]) / float(row["max_score"]) for row in grades(out)}
    return Trial(span, marks)
