"""Grades ever larger classes: python -m benchmarks.scale [SIZE…]

Each class is graded twice into one folder, in Docker. One hand-in in ten has a mistake. It exits
with 1 if a goal is missed. The share of the cores is the whole machine's, so leave it idle.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.classes import MISTAKE, model_hand_in, write_class
from benchmarks.measuring import (
    GRADER,
    Peaks,
    grade,
    grades,
    report,
    run,
    scratch_folder,
    stopwatch,
    watching_memory,
)
from benchmarks.peers.ours import write_assignment
from benchmarks.peers.workload import FILE, one_file
from grader.pipeline.processes import usable_cores
from grader.results import Files


class Row(NamedTuple):
    size: int
    seconds: float
    busy: float
    """The share of the workers' cores."""
    memory: Peaks
    again: float
    """Seconds of a second run, with nothing changed."""


def measure(assignment: str | Path, right: Files, wrong: Files, size: int, jobs: int) -> Row:
    hand_ins = ((f"s{n:05}", right if n % 10 else wrong) for n in range(size))
    with scratch_folder() as folder:
        source, out = write_class(folder / "class", hand_ins), folder / "out"
        with watching_memory() as memory:
            first = grade(assignment, source, out, jobs)
            with stopwatch() as second:
                said = run(*GRADER, "grade", assignment, source, "--out", out, "--jobs", jobs)
        if f"0 judged, {size} unchanged" not in said:
            sys.exit(f"The second run judged again: {said.splitlines()[-1]}")
        full = [row["score"] == row["max_score"] for row in grades(out)]
    if full != [bool(n % 10) for n in range(size)]:
        sys.exit(f"The class of {size} got wrong marks: its time means nothing.")
    busy = first.cpu / first.seconds / min(jobs, usable_cores())
    return Row(size, first.seconds, busy, memory, second.seconds)


def goals(rows: list[Row]) -> list[bool]:
    met = []
    each = [row.seconds / row.size for row in rows]
    if len(rows) > 1:
        growth = each[-1] / min(each)
        met += [report("Time for each, largest class / best", growth, "×", at_most=1.2)]
    met += [report("Host process", max(r.memory.own for r in rows), "MB", at_most=300)]
    everything = max(row.memory.with_children for row in rows)
    met += [report("Host with its workers", everything, "MB", at_most=500)]
    met += [report("Cores busy, largest class", 100 * rows[-1].busy, "%", at_least=90)]
    for row in rows:
        if row.size >= 1000:
            share = 100 * row.again / row.seconds
            met += [report(f"Second run of {row.size} / first", share, "%", at_most=5)]
    return met


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[100, 300, 1000, 3000])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument(
        "--whole", action="store_true", help="all of mlp, instead of the common workload"
    )
    options = parser.parse_args()
    if min(options.jobs, *options.sizes) < 1:
        parser.error("give at least one worker and one submission")
    right, wrong = (
        model_hand_in(mistake) if options.whole else {FILE: one_file(mistake).encode()}
        for mistake in ("", MISTAKE)
    )
    columns = ("submissions", "command", "each", "cores busy", "host", "with workers", "second run")
    print("".join(f"{column:>14}" for column in columns))
    rows = []
    with scratch_folder() as folder:
        assignment = "mlp" if options.whole else write_assignment(folder)
        measure(assignment, right, wrong, 1, 1)  # fills the caches
        for size in sorted(options.sizes):
            rows.append(row := measure(assignment, right, wrong, size, options.jobs))
            print(
                f"{size:14}{row.seconds:12.1f} s{1000 * row.seconds / size:11.0f} ms"
                f"{row.busy:14.0%}{row.memory.own:11.0f} MB{row.memory.with_children:11.0f} MB"
                f"{row.again:12.1f} s",
                flush=True,
            )
    print()
    return int(not all(goals(rows)))


if __name__ == "__main__":
    sys.exit(main())
