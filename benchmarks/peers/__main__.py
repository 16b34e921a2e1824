"""Times the grader beside its peers: python -m benchmarks.peers

Each system grades a class of one submission for each worker, and then the whole class. The
difference is what further submissions cost, start-up apart. A run before these fills the caches.
It exits with 1 if a goal is missed, and stops if a system gives a wrong mark.
"""

import argparse
import math
import platform
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.measuring import Span, scratch_folder, verdict
from benchmarks.peers import container, floor, notebooks, ours
from benchmarks.peers.workload import WRONG, Task, Trial, submissions
from grader.pipeline.processes import usable_cores

SYSTEMS: dict[str, tuple[str, Callable[[Task], Trial]]] = {
    "grader": ("grader, with feedback pages", ours.common),
    "container": ("a fresh container with pytest", container.grade),
    "mounted": ("the same, its libraries mounted", partial(container.grade, mounted=True)),
    "nbgrader": (notebooks.NBGRADER.replace("==", " "), notebooks.nbgrader),
    "otter": (notebooks.OTTER.replace("==", " "), notebooks.otter),
    "floor": ("the computation alone", floor.grade),
    "mlp": ("grader, on the whole of mlp", ours.whole),
}
GOALS: list[tuple[str, str, str, Callable[[float], bool]]] = [
    ("container", "grader", "5 or more", lambda ratio: ratio >= 5),
    ("nbgrader", "grader", "15 or more", lambda ratio: ratio >= 15),
    ("grader", "floor", "1.5 at most", lambda ratio: ratio <= 1.5),
    ("mlp", "container", "0.5 at most", lambda ratio: ratio <= 0.5),
    ("otter", "grader", "", lambda _: True),
    ("mounted", "grader", "", lambda _: True),
    ("mlp", "mounted", "", lambda _: True),
]
RUNS, SECONDS_FOR_RUNS = 3, 30
"""A short run is noisy, so it is made again while there is time, and the median counts."""


class Timing(NamedTuple):
    whole: Span
    further: float
    """Seconds that one more submission adds to the command. NaN if noise drowned them."""
    wrong_mark: float


def trial(system: str, code: dict[str, str], jobs: int) -> Trial:
    with scratch_folder() as folder:
        done = SYSTEMS[system][1](Task(code, jobs, folder))
    for student in code:
        mark = done.marks.get(student, 0.0)
        if not (0 < mark < 1 if student == WRONG else mark == 1):
            sys.exit(f"{system} gave {student} {mark:.0%} of the points: its time means nothing.")
    return done


def median_trial(system: str, code: dict[str, str], jobs: int) -> Trial:
    trials: list[Trial] = []
    deadline = time.monotonic() + SECONDS_FOR_RUNS
    while len(trials) < RUNS and time.monotonic() < deadline:
        trials.append(trial(system, code, jobs))
    seconds = statistics.median(t.span.seconds for t in trials)
    return Trial(Span(seconds, statistics.median(t.span.cpu for t in trials)), trials[0].marks)


def measure(system: str, code: dict[str, str], jobs: int) -> Timing:
    trial(system, {WRONG: code[WRONG]}, 1)
    few = median_trial(system, dict(list(code.items())[:jobs]), jobs)
    everyone = median_trial(system, code, jobs)
    further = (everyone.span.seconds - few.span.seconds) / (len(code) - jobs)
    return Timing(everyone.span, further if further > 0 else math.nan, everyone.marks[WRONG])


def compare(timings: dict[str, Timing]) -> bool:
    """Prints the ratios of times, and says whether every goal is met."""
    print(f"\n{'Ratio of times':22}{'goal':14}{'whole command':18}each further")
    met: list[bool] = []
    for above, below, goal, holds in GOALS:
        if above in timings and below in timings:
            a, b = timings[above], timings[below]
            ratios = (a.whole.seconds / b.whole.seconds, a.further / b.further)
            cells = (f"{r:5.2f} {verdict(holds(r)) if goal else '':12}" for r in ratios)
            print(f"{f'{above} / {below}':22}{goal:14}{''.join(cells).rstrip()}")
            met += map(holds, ratios)
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--submissions", metavar="N", type=int, default=40)
    parser.add_argument("--jobs", metavar="J", type=int, default=usable_cores())
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    size, jobs = options.submissions, options.jobs
    if not 0 < 2 * jobs <= size:
        parser.error("give at least one worker, and two submissions for each")

    machine = f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{size} submissions, one of them wrong, on {jobs} workers ({machine})\n")
    columns = ("whole command", "each further", "cores busy", "wrong one")
    print(f"{'System':32}" + "".join(f"{column:>15}" for column in columns))
    code, timings = submissions(size), {}
    for system in options.only:
        timings[system] = whole, further, wrong_mark = measure(system, code, jobs)
        print(
            f"{SYSTEMS[system][0]:32}{whole.seconds:13.2f} s{1000 * further:12.0f} ms"
            f"{whole.cpu / whole.seconds:15.2f}{wrong_mark:15.0%}",
            flush=True,
        )
    return int(not compare(timings))


if __name__ == "__main__":
    sys.exit(main())
