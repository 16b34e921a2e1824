"""The real `grader grade` command, in Docker, from its start to the last page."""

import json
from pathlib import Path

from benchmarks.classes import model_hand_in, write_class, write_files
from benchmarks.measuring import grade, grades
from benchmarks.peers.workload import (
    CHECKS_SOURCE,
    FILE,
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
APART = ("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc")
"""Hides the containers' processes, as Docker Desktop does: each call goes through the engine."""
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


def common(task: Task, direct: bool = True) -> Trial:
    write_files(task.folder / "class", {f"{who}/{FILE}": code for who, code in task.code.items()})
    return _graded(write_assignment(task.folder / "assignment"), task, direct)


def whole(task: Task, pictures: bool = False, direct: bool = True) -> Trial:
    """All the checks of `mlp`, on the model hand-in's code, unit tests and Markdown report.

    Everyone's code is right. Without the pictures, what they earn is left out of the mark.
    """
    files = {n: data for n, data in model_hand_in().items() if pictures or not n.endswith(".png")}
    write_class(task.folder / "class", ((who, files) for who in task.code))
    trial = _graded("mlp", task, direct)
    if pictures:
        return trial
    parts = {
        n: p.points for n, p in load_assignment("mlp").settings.parts.items() if n != "figures"
    }
    earned = {
        row["student"]: sum(float(row[n]) for n in parts) for row in grades(task.folder / "out")
    }
    return Trial(trial.span, {who: points / sum(parts.values()) for who, points in earned.items()})


def _graded(assignment: str | Path, task: Task, direct: bool) -> Trial:
    source, out, under = task.folder / "class", task.folder / "out", () if direct else APART
    span = grade(assignment, source, out, task.jobs, "--sandbox", "docker", under=under)
    assert len(list(out.glob("feedback/*.html"))) == len(task.code)
    marks = {row["student"]: float(row["score"]) / float(row["max_score"]) for row in grades(out)}
    return Trial(span, marks)
