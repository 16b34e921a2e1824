"""A fresh container for each student, in which pytest runs the checks.

It has the sandbox's image and kind of isolation, compiled bytecode, a ready font cache, no plugin
to look for, and short tracebacks. It writes no feedback.
"""

import compileall
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.classes import write_files
from benchmarks.measuring import stopwatch
from benchmarks.peers.checks import CHECKS
from benchmarks.peers.workload import CHECKS_SOURCE, FILE, Task, Trial, for_each_check
from grader.assignment import load_assignment
from grader.sandbox import Environment, prepare
from grader.sandbox.docker_engine import engine
from grader.sandbox.environment import PACKAGES, PYTHON, fingerprint
from grader.sandbox.layers import local_layers

HOME = "/scratch"
IMPORTS = f"import checks\nimport {Path(FILE).stem} as student\n"
CHECK = """
def test_{name}():
    checks.run("{name}", vars(student))
"""
PYTEST = [
    *("-m", "pytest", "-q", "--tb=line", "--assert=plain", "--disable-plugin-autoload"),
    *("-p", "no:cacheprovider", "/checks"),
]
FONTS = """
import pathlib, matplotlib.font_manager
(file,) = pathlib.Path.home().glob("fontlist*.json")
print(file.name, file.read_text())
"""


def grade(task: Task, mounted: bool = False) -> Trial:
    """With `mounted`, the image's files are read from the host's disk.

    That is no ordinary set-up, but it spares an engine whose storage is slow, as it is over FUSE.
    """
    mlp = load_assignment("mlp")
    environment = prepare("docker", mlp.settings.sandbox, mlp.folder)
    tests = "".join([IMPORTS, *for_each_check(CHECK)])
    checks = write_files(task.folder / "checks", {"checks.py": CHECKS_SOURCE, "test_it.py": tests})
    compileall.compile_dir(checks, quiet=1)
    write_files(task.folder / "class", {f"{who}/{FILE}": code for who, code in task.code.items()})

    with engine() as client:
        name, _, fonts = _python(client, environment, ["-c", FONTS], {}).partition(" ")
        write_files(task.folder, {name: fonts})
        shared = {checks: "/checks", task.folder / name: f"{HOME}/{name}"}
        if mounted and not environment.image.own_python:
            layers = local_layers(environment.settings, {}, fingerprint({}))
            shared |= {layers[PACKAGES]: PACKAGES, layers["/"] / PYTHON[1:]: PYTHON}

        def mark(student: str) -> float:
            mounts = shared | {task.folder / "class" / student: "/work"}
            passed = re.search(r"(\d+) passed", _python(client, environment, PYTEST, mounts))
            return int(passed[1]) / len(CHECKS) if passed else 0.0

        with stopwatch() as span, ThreadPoolExecutor(task.jobs) as workers:
            marks = dict(zip(task.code, workers.map(mark, task.code), strict=True))
    return Trial(span, marks)


def _python(
    client: Any, environment: Environment, arguments: list[str], mounts: Mapping[Path, str]
) -> str:
    """What Python prints in a new container."""
    container = client.containers.create(
        environment.image.name,
        ["python3", *arguments],
        environment=environment.variables | dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), HOME),
        volumes=[f"{source}:{place}:ro" for source, place in mounts.items()],
        working_dir="/work" if mounts else "/",
        user="20000",
        network_mode="none",
        ipc_mode="none",
        read_only=True,
        tmpfs={HOME: environment.tmpfs},
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        mem_limit=f"{environment.settings.memory_mb}m",
        pids_limit=environment.settings.processes,
    )
    try:
        container.start()
        container.wait()
        return str(container.logs(stderr=False).decode())
    finally:
        container.remove(force=True)
