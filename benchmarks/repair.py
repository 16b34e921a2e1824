"""Times the search for slips in `mlp`: python -m benchmarks.repair [EVERY]

Each catalogued mistake is graded with and without repair, beside some typing slips and a fault that
no edit mends. With EVERY, only one mistake in that many is. There is no sandbox, so that all the
CPU time is that of this process and its children, and other work on the machine does not count.
"""

import statistics
import sys
from collections.abc import Iterator
from contextlib import suppress

import psutil

from benchmarks.loading import EXPERIMENT
from benchmarks.measuring import report
from grader.assignment import Assignment, load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.results import Files
from grader.sandbox import prepare

PARTS = frozenset({"forward", "backward", "training", "xor"})
SIZES = {"usual size": 25, "ten times the size": 370}
"""Experiments of 600 bytes each, in the very file that is edited."""
OTHERS = {
    "a misspelt name": {"self.last_input.T": "self.last_imput.T"},
    "a colon": {"reversed(self.couches):": "reversed(self.couches)"},
    "a bracket": {"keepdims=True)": "keepdims=True"},
    "two slips": {"self.last_input.T": "self.last_imput.T", "y_pred - y_true": "y_true - y_pred"},
    "beyond repair": {"self.weights.T @ delta": "np.cos(np.sort(self.last_input) / 3)"},
}


def cpu() -> float:
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):  # it has just ended, and its parent will count it
            total += sum(process.cpu_times()[:4])
    return total


def wrong_ones(assignment: Assignment, every: int) -> Iterator[tuple[str, Files]]:
    code = reference_code(assignment)
    ways = [(name, mistake.ways[0]) for name, mistake in load_mistakes(assignment).items()]
    for name, way in (*ways[::every], *OTHERS.items()):
        yield name, mutant(code, name, way)


def padded(files: Files, experiments: int) -> Files:
    more = "".join(EXPERIMENT.format(n=n) for n in range(experiments)).encode()
    return {**files, "couche.py": files["couche.py"] + more}


def seconds(grader: Grader, files: Files, repair: bool) -> float:
    start = cpu()
    grader.grade(Job(files, b"", PARTS, repair=repair))
    return cpu() - start


def main(every: int) -> bool:
    assignment = load_assignment("mlp")
    with Grader(assignment, prepare("none", assignment.sandbox, assignment.folder)) as grader:
        right = reference_code(assignment)
        for _ in range(3):
            seconds(grader, right, True)
        without, with_it = ([seconds(grader, right, on) for _ in range(8)] for on in (False, True))
        print(f"Right code: {sum(with_it) / 8:.3f} s of CPU, and {sum(without) / 8:.3f} s without.")
        met = ["grader.repair" not in sys.modules]
        print("The search was", "never imported." if met[0] else "IMPORTED.")
        seconds(grader, mutant(right, "", OTHERS["a colon"]), True)  # makes the signatures
        for size, experiments in SIZES.items():
            taken = {}
            for name, code in wrong_ones(assignment, every):
                files = padded(code, experiments)
                taken[name] = seconds(grader, files, True) - seconds(grader, files, False)
            slowest = max(taken, key=taken.__getitem__)
            median = statistics.median(taken.values())
            met.append(report(f"Median of {len(taken)}, {size}", median, "s", at_most=1.5))
            met.append(report(f"Slowest: {slowest}", taken[slowest], "s", at_most=10))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1))
