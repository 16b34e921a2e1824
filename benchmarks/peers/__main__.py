"""Times the grader beside its peers: python -m benchmarks.peers

Each system grades a class of one submission for each worker, and then the whole class. The
difference is what further submissions cost, start-up apart. A run before these fills the caches.
The median of several rounds counts.
It exits with 1 if a goal is missed, and stops if a system gives a wrong mark.
"""

import argparse
import math
import platform
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import median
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
    "engine": ("grader, with no direct pipe", partial(ours.common, direct=False)),
    "mlp": ("grader, on the whole of mlp", ours.whole),
    "mlp-engine": ("the same, with no direct pipe", partial(ours.whole, direct=False)),
    "mlp-plots": ("the same, with five pictures", partial(ours.whole, pictures=True)),
}
ALL_RIGHT = ("mlp", "mlp-engine", "mlp-plots")
"""The systems that are given right code for every student."""
GOALS: list[tuple[str, str, str, Callable[[float], bool]]] = [
    ("mlp", "container", "0.1 at most", lambda ratio: ratio <= 0.1),
    ("grader", "floor", "1.5 at most", lambda ratio: ratio <= 1.5),
    ("engine", "grader", "1.3 at most", lambda ratio: ratio <= 1.3),
    ("mlp-engine", "mlp", "", lambda _: True),
    ("mlp-plots", "container", "", lambda _: True),
    ("container", "grader", "", lambda _: True),
    ("nbgrader", "grader", "", lambda _: True),
    ("otter", "grader", "", lambda _: True),
    ("mounted", "grader", "", lambda _: True),
    ("mlp", "mounted", "", lambda _: True),
]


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
        if not (0 < mark < 1 if student == WRONG and system not in ALL_RIGHT else mark == 1):
            sys.exit(f"{system} gave {student} {mark:.0%} of the points: its time means nothing.")
    return done


def measure(systems: list[str], code: dict[str, str], jobs: int, rounds: int) -> dict[str, Timing]:
    """The systems take turns, so that a machine whose speed drifts favours none of them."""
    first = dict(list(code.items())[:jobs])
    trials: dict[str, list[tuple[Trial, Trial]]] = {system: [] for system in systems}
    for system in systems:
        trial(system, {WRONG: code[WRONG]}, 1)
    for number, system in product(range(1, rounds + 1), systems):
        few, everyone = trial(system, first, jobs), trial(system, code, jobs)
        trials[system].append((few, everyone))
        print(f"Round {number}, {system}: {everyone.span.seconds:.2f} s", file=sys.stderr)

    def timing(pairs: list[tuple[Trial, Trial]]) -> Timing:
        spans = [everyone.span for _, everyone in pairs]
        whole = Span(median(span.seconds for span in spans), median(span.cpu for span in spans))
        further = (whole.seconds - median(few.span.seconds for few, _ in pairs)) / (
            len(code) - jobs
        )
        return Timing(whole, further if further > 0 else math.nan, pairs[0][1].marks[WRONG])

    return {system: timing(pairs) for system, pairs in trials.items()}


def compare(timings: dict[str, Timing]) -> bool:
    """Prints the ratios of times, and says whether every goal is met."""
    print(f"\n{'Ratio of times':24}{'goal':14}{'whole command':18}each further")
    met: list[bool] = []
    for above, below, goal, holds in GOALS:
        if above in timings and below in timings:
            a, b = timings[above], timings[below]
            ratios = (a.whole.seconds / b.whole.seconds, a.further / b.further)
            cells = (f"{r:5.2f} {verdict(holds(r)) if goal else '':12}" for r in ratios)
            print(f"{f'{above} / {below}':24}{goal:14}{''.join(cells).rstrip()}")
            met += map(holds, ratios)
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--submissions", metavar="N", type=int, default=40)
    parser.add_argument("--jobs", metavar="J", type=int, default=usable_cores())
    parser.add_argument("--rounds", metavar="R", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    size, jobs = options.submissions, options.jobs
    if not 0 < 2 * jobs <= size or options.rounds < 1:
        parser.error("give at least one round, one worker, and two submissions for each")

    machine = f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{size} submissions, one of them wrong, on {jobs} workers ({machine})\n")
    timings = measure(options.only, submissions(size), jobs, options.rounds)
    columns = ("whole command", "each further", "cores busy", "wrong one")
    print(f"{'System':32}" + "".join(f"{column:>15}" for column in columns))
    for system, (whole, further, wrong_mark) in timings.items():
        print(
            f"{SYSTEMS[system][0]:32}{whole.seconds:13.2f} s{1000 * further:12.0f} ms"
            f"{whole.cpu / whole.seconds:15.2f}{wrong_mark:15.0%}"
        )
    return int(not compare(timings))


if __name__ == "__main__":
    sys.exit(main())
