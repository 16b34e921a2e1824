"""What a submission costs a cluster's coordinator: python -m benchmarks.cluster [SIZE] [SANDBOX]

`grader grade mlp --cluster` grades a small class and one of SIZE more students, through a real
scheduler and one worker on this machine. The difference leaves out the cost of starting. Each
hand-in has code, tests, a report and figures, and one in three has a mistake.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from benchmarks.classes import MISTAKE, model_hand_in, write_class
from benchmarks.measuring import GRADER, grades, run, scratch_folder

SMALL = 6
COURSE = 100_000


class Cost(NamedTuple):
    """In seconds."""

    coordinator: float
    scheduler: float
    clock: float


def spent() -> Cost:
    """The scheduler runs in this process, and the coordinators are the children that have ended."""
    times = os.times()
    return Cost(times.children_user + times.children_system, time.process_time(), time.monotonic())


def cost_of(size: int, folder: Path, *options: str) -> Cost:
    kinds = model_hand_in(), model_hand_in(), model_hand_in(MISTAKE)
    source = write_class(folder / "class", ((f"s{n}", kinds[n % 3]) for n in range(size)))
    before = spent()
    run(*GRADER, "grade", "mlp", source, "--out", folder / "out", *options)
    return Cost(*(after - start for after, start in zip(spent(), before, strict=True)))


def measure(size: int, sandbox: str, folder: Path) -> tuple[Cost, float]:
    """Gives a submission's cost, and the bytes that it leaves on the coordinator's disk."""
    local_cluster: Any = distributed.LocalCluster
    with local_cluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=folder / "dask",
    ) as cluster:
        options = "--sandbox", sandbox, "--cluster", cluster.scheduler_address
        cost_of(SMALL, folder / "cold", *options)
        small = cost_of(SMALL, folder / "small", *options)
        large = cost_of(SMALL + size, folder / "large", *options)
    cost_of(SMALL, folder / "local", "--sandbox", sandbox)
    if grades(folder / "local/out") != grades(folder / "small/out"):
        sys.exit("The cluster's grades differ from the local ones.")
    stored = sum(path.stat().st_size for path in (folder / "large/out").rglob("*"))
    each = Cost(*((more - less) / size for more, less in zip(large, small, strict=True)))
    return each, stored / (SMALL + size)


def main(size: int, sandbox: str) -> None:
    with scratch_folder() as folder:
        each, stored = measure(size, sandbox, folder)
    print(f"Measured for each of {size} submissions, on {sandbox}:")
    print(f"  the coordinator's CPU{1000 * each.coordinator:10.1f} ms")
    print(f"  the scheduler's CPU  {1000 * each.scheduler:10.1f} ms")
    print(f"  one worker's time    {1000 * each.clock:10.1f} ms")
    print(f"  the output folder    {stored / 1000:10.0f} kB")
    busiest = max(each.coordinator, each.scheduler)
    most = max(1, int(each.clock / busiest))
    print("Estimated from that, with a core for each process and a network that is no limit:")
    print(f"  one coordinator can feed {most} worker threads")
    print(f"  {COURSE:,} submissions take {COURSE * stored / 1e9:.0f} GB, and")
    for workers in sorted({1, max(1, most // 2), most}):
        hours = COURSE * max(each.clock / workers, busiest) / 3600
        print(f"    {hours:6.1f} h with {workers}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 120, sys.argv[2] if sys.argv[2:] else "docker")
