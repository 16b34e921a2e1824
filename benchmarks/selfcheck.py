"""Time of `python check.py` in a kit, from the start of Python to the saved page.

python -m benchmarks.selfcheck [RUNS]

It exits with 1 if a usual hand-in takes 0.6 s or more on the clock. The CPU time is that of all
its processes, which is the figure to compare on a busy machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.kit.writing import write_kit
from grader.pipeline.catalogue import reference_code, reference_files

TARGET_SECONDS = 0.6


class Seconds(NamedTuple):
    clock: float
    cpu: float


def seconds(kit: Path, work: Path, status: int) -> Seconds:
    # As on a student's machine, where Python keeps what it has compiled.
    variables = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "check.py", work], cwd=kit, env=variables, capture_output=True
    )
    if done.returncode != status:
        sys.exit(f"{work.name} exited with {done.returncode}: {done.stderr.decode()}")
    return Seconds(time.perf_counter() - start, sum(os.times()[2:4]) - used)


def main(runs: str = "9") -> int:
    mlp, name = load_assignment("mlp"), "update-before-propagate"
    whole, slowest = reference_files(mlp), 0.0
    wrong = mutant(reference_code(mlp), name, load_mistakes(mlp)[name].ways[0])
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(scratch, "kit")
        write_kit(mlp, kit)
        hand_ins = {
            "right, with tests, report and figures": (whole, 0),
            "the same with a mistake, diagnosed": ({**whole, **wrong}, 1),
            "right code, with no report yet": (reference_code(mlp), 1),
            "the starter as a notebook": ({"mlp.ipynb": (kit / "mlp.ipynb").read_bytes()}, 1),
        }
        print(f"{'':<40}{'first':>8}{'median':>8}{'best':>8}{'CPU':>8}")
        for number, (label, (files, status)) in enumerate(hand_ins.items()):
            work = Path(scratch, f"work-{number}")
            for path, content in files.items():
                (work / path).parent.mkdir(parents=True, exist_ok=True)
                (work / path).write_bytes(content)
            first, *later = (seconds(kit, work, status) for _ in range(1 + int(runs)))
            median, cpu = map(statistics.median, zip(*later, strict=True))
            slowest = max(slowest, median)
            print(f"{label:<40}{first.clock:8.2f}{median:8.2f}{min(later).clock:8.2f}{cpu:8.2f}")
    return int(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
