"""The common workload's submissions, and what every system is asked for."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.classes import MISTAKE, model_hand_in, signed
from benchmarks.measuring import Span
from benchmarks.peers import checks

T = TypeVar("T")

FILE = "mlp.py"
WRONG = "wrong"
"""The id of the one student who has a mistake."""
CHECKS_SOURCE = Path(checks.__file__).read_text("utf-8")
MODULES = ("activation_functions", "couche", "perceptron_multicouches")
PLOTTING = """
import matplotlib.pyplot as plt


def plot_history(network):
    plt.plot(network.history["loss"])
    plt.show()
"""


@dataclass(frozen=True)
class Task:
    code: dict[str, str]
    """Each student's one file."""
    jobs: int
    folder: Path
    """Empty, and the system's own."""

    def in_parallel(self, work: Callable[[int, list[str]], T]) -> list[T]:
        """`work` gets each worker's number, and its equal share of the students."""
        shares = [list(self.code)[n :: self.jobs] for n in range(self.jobs)]
        with ThreadPoolExecutor(self.jobs) as workers:
            return list(workers.map(work, range(self.jobs), shares))


class Trial(NamedTuple):
    span: Span
    """Of the grading alone: installing and laying out the files come before."""
    marks: dict[str, float]
    """Each student's share of the points."""


def one_file(mistake: str = "") -> str:
    """The reference solution, as a student who plots would hand it in."""
    files = model_hand_in(mistake)
    source = "\n".join(files[f"{module}.py"].decode() for module in MODULES)
    return re.sub(rf"(?m)^from ({'|'.join(MODULES)}) import .*\n", "", source) + PLOTTING


def submissions(size: int) -> dict[str, str]:
    """All different, and all right but the last."""
    right = one_file()
    code = {f"s{n:04}": right for n in range(1, size)} | {WRONG: one_file(MISTAKE)}
    return {who: signed({FILE: text.encode()}, who)[FILE].decode() for who, text in code.items()}


def for_each_check(template: str) -> list[str]:
    """A system's own form of each check, from a template with {name} and {part}."""
    return [template.format(name=name, part=name.split("_")[0]) for name in checks.CHECKS]
