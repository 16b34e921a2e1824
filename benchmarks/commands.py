"""Times each command, on small and large inputs: python -m benchmarks.commands [GROUP…]

Each time is a whole command's, from its start to its exit. It exits with 1 if a goal is missed.
"""

# mypy: allow-untyped-calls

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import documents
from benchmarks.classes import MISTAKE, model_hand_in, signed, write_files
from benchmarks.measuring import (
    GRADER,
    grades,
    milliseconds,
    report,
    run,
    scratch_folder,
    stopwatch,
)
from benchmarks.peers.workload import one_file
from grader.assignment import load_assignment
from grader.authoring.subjects import mutants
from grader.judge.mistakes import mutant
from grader.loading import Program
from grader.pipeline.jobs import Job
from grader.pipeline.naming import MistakeNamer
from grader.pipeline.submission import Grader
from grader.results import Files, Result
from grader.sandbox import prepare
from tests.support import code_forms, lms_files, packaging

CLASS_SIZES = (10, 200)


def seconds(*arguments: object, status: int = 0) -> float:
    with stopwatch() as span:
        run(*GRADER, *arguments, status=status)
    return span.seconds


def start(_: Path) -> bool:
    taken = milliseconds(lambda: run(*GRADER, "--help"), 11)
    return report("grader --help", taken, "ms", at_most=200)


class TimedNamer(MistakeNamer):
    explaining = 0.0

    def explain(self, result: Result, program: Program, public_only: bool = False) -> Result:
        before = time.perf_counter()
        explained = super().explain(result, program, public_only)
        self.explaining = 1000 * (time.perf_counter() - before)
        return explained


def diagnosis(_: Path) -> bool:
    """What the probes and the search add to a failing hand-in, for each catalogued mistake."""
    assignment = load_assignment("mlp")
    parts = frozenset({"forward", "backward", "training", "xor"})
    environment = prepare("docker", assignment.settings.sandbox, assignment.folder)
    taken = {}
    with Grader(assignment, environment) as grader:
        grader.namer = namer = TimedNamer(assignment, grader.sandbox, grader.judge)
        assert grader.signatures.mistakes
        for subject in mutants(assignment, parts):
            grader.grade(Job(subject.files, b"", parts))
            taken[subject.name] = namer.explaining
    slowest = max(taken, key=taken.__getitem__)
    median = statistics.median(taken.values())
    met = report(f"Diagnosis, median of {len(taken)} mutants", median, "ms", at_most=50)
    print(f"  the slowest, {slowest}: {taken[slowest]:.0f} ms")
    return met


def uploads() -> Iterator[tuple[str, Files, bool]]:
    """Each with whether it passes the self-check, which asks for a report too."""
    model, rng = model_hand_in(), random.Random(0)
    code = {"mlp.py": one_file().encode()}
    yield "one right file", code, False
    yield "the model hand-in", model, True
    yield "a mistake", model_hand_in(MISTAKE), False
    for label, line in (
        ("an exception", "raise ValueError"),
        ("a crash", "import ctypes; ctypes.string_at(0)"),
        ("an endless loop", "while True: pass"),
    ):
        yield label, mutant(code, label, {"self.last_z = z": line}), False
    for count in (10, 1000):
        cells = [f"x{n} = np.arange({n}) ** 2\nplt.plot(x{n})" for n in range(count)]
        notebook = code_forms.notebook(one_file(), *cells).encode()
        yield f"a notebook of {count} cells", {"lab.ipynb": notebook}, False
    yield "a PDF, 5 MB of figures", documents.hand_in(), True
    junk = {f"venv/lib/site-packages/p{n // 50}/m{n}.py": b"x = 1\n" * 500 for n in range(20_000)}
    yield "a zip with 20,000 junk files", {"lab.zip": packaging.zipped({**model, **junk})}, True
    data = {f"data/{n}.bin": rng.randbytes(1_000_000) for n in range(100)}
    yield "a zip of 100 MB", {"lab.zip": packaging.zipped({**model, **data})}, True


def hand_ins(folder: Path) -> bool:
    columns = ("check", "grade", "again", "show", "score")
    print(f"{'One hand-in, in seconds':32}" + "".join(f"{column:>8}" for column in columns))
    for number, (label, files, passes) in enumerate(uploads()):
        source, out = folder / f"class{number}", folder / f"out{number}"
        write_files(source / "student", files)
        times = [
            seconds("check", "mlp", source / "student", status=int(not passes)),
            *(seconds("grade", "mlp", source, "--out", out) for _ in range(2)),
            seconds("show", out, "student"),
        ]
        cells = "".join(f"{taken:8.2f}" for taken in times)
        print(f"{label:32}{cells}{grades(out)[0]['score']:>8}", flush=True)
    return True


def classes(folder: Path) -> bool:
    """A Moodle download of model hand-ins, from grading to export."""
    columns: list[dict[str, float]] = []
    model = model_hand_in()
    for size in CLASS_SIZES:
        students = [replace(s, files=signed(model, s.name)) for s in lms_files.classroom(size)]
        download, sheet = f"download{size}.zip", f"sheet{size}.csv"
        archive = packaging.zipped(lms_files.moodle_download(students))
        write_files(folder, {download: archive, sheet: lms_files.moodle_worksheet(students)})
        out = folder / f"graded{size}"
        grading = ("grade", "mlp", folder / download, "--roster", folder / sheet, "--out", out)
        times = {"grade": seconds(*grading), "grade, nothing changed": seconds(*grading)}
        student = grades(out)[0]["student"]
        commands = (
            ("show", out, student),
            ("adjust", out, student, "--add", 1, "--reason", "A bonus"),
            ("similar", out),
            ("export", out, "--to", "moodle", "--out", folder / f"upload{size}"),
            ("forget", out, student),
        )
        columns.append(times | {str(command[0]): seconds(*command) for command in commands})
    print(f"{'Students, and seconds':32}" + "".join(f"{size:8}" for size in CLASS_SIZES))
    for name in columns[0]:
        print(f"{name:32}" + "".join(f"{column[name]:8.2f}" for column in columns))
    return True


def others(folder: Path) -> bool:
    commands: dict[str, tuple[object, ...]] = {
        "doctor": ("doctor",),
        "demo": ("demo", "--out", folder / "demo"),
        "kit mlp": ("kit", "mlp", "--out", folder / "kit"),
        "new": ("new", folder / "new"),
        "validate, the new assignment": ("validate", folder / "new"),
        "validate mlp --seeds 1": ("validate", "mlp", "--seeds", 1),
    }
    for label, arguments in commands.items():
        print(f"{label:32}{seconds(*arguments):8.2f} s", flush=True)
    return True


GROUPS: dict[str, Callable[[Path], bool]] = {
    "help": start,
    "diagnosis": diagnosis,
    "hand-ins": hand_ins,
    "classes": classes,
    "others": others,
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    groups = parser.parse_args().groups or list(GROUPS)
    if unknown := set(groups) - GROUPS.keys():
        parser.error(f"there is no group {min(unknown)}: choose among {', '.join(GROUPS)}")
    met = []
    for group in groups:
        with scratch_folder() as folder:
            met.append(GROUPS[group](folder))
        print()
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
