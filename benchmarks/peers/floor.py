"""The floor: each worker is one Python process that runs the students' code, and nothing else.

There is no isolation, no test framework and no output. Libraries are imported once, and the only
work beside the students' is the checks' own arithmetic.
"""

import os
import sys

from benchmarks.classes import write_files
from benchmarks.measuring import run, stopwatch
from benchmarks.peers.workload import CHECKS_SOURCE, Task, Trial
from grader.sandbox.environment import VARIABLES

WORKER = """
import checks, pathlib, sys
for student in sys.argv[1:]:
    names, passed = {}, 0
    exec(pathlib.Path("class", student).read_bytes(), names)
    for name in checks.CHECKS:
        try:
            checks.run(name, names)
            passed += 1
        except AssertionError:
            pass
    print(student, passed / len(checks.CHECKS))
"""


def grade(task: Task) -> Trial:
    write_files(task.folder, {"checks.py": CHECKS_SOURCE})
    write_files(task.folder / "class", task.code)

    def work(_: int, students: list[str]) -> str:
        variables = os.environ | VARIABLES
        return run(sys.executable, "-c", WORKER, *students, cwd=task.folder, env=variables)

    with stopwatch() as span:
        said = task.in_parallel(work)
    lines = (line.split() for line in "".join(said).splitlines())
    return Trial(span, {student: float(mark) for student, mark in lines})
