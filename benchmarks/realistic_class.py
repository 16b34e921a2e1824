"""Times `grader grade` on a class as one comes: python -m benchmarks.realistic_class [SIZE]

A third of the hand-ins are right, half have a slip or a catalogued mistake, and the rest are blank
or crash. Half of the code is in notebooks. Each written hand-in has ten plots of its own, in a PDF
or beside a Markdown report. It exits with 1 if the class takes over 3 minutes for 120.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator

from benchmarks.classes import model_hand_in, signed, write_files
from benchmarks.documents import pdf_of
from benchmarks.figures import plots
from benchmarks.measuring import grade, report, scratch_folder, watching_memory
from benchmarks.peers.workload import MODULES
from benchmarks.repair import OTHERS
from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from grader.results import Files

SECONDS_EACH = 1.5
FORWARD = "self.last_input = X"
CRASHES = ("while True: pass", "raise SystemExit", "import ctypes; ctypes.string_at(0)", "input()")


def code_of_the_class(size: int, rng: random.Random) -> Iterator[tuple[str, Files]]:
    """Each student's kind of work, and their code."""
    assignment = load_assignment("mlp")
    right = reference_code(assignment)
    mistakes = [mistake.ways[0] for mistake in load_mistakes(assignment).values()]
    for number in range(size):
        if number % 6 < 2:
            yield "right", right
        elif number % 6 < 5:
            way = rng.choice(list(OTHERS.values()) if number % 6 == 2 else mistakes)
            yield "slip", mutant(right, "", way)
        elif number % 12 == 5:
            yield "blank", assignment.starter
        else:
            crash = CRASHES[number // 12 % len(CRASHES)]
            yield "crash", mutant(right, "", {FORWARD: f"{FORWARD}\n        {crash}"})


def in_a_notebook(files: Files) -> Files:
    """The graded modules become the cells of one notebook."""
    imports = re.compile(rf"(?m)^from ({'|'.join(MODULES)}) import .*\n")
    empty: dict[str, object] = {"metadata": {}, "outputs": [], "execution_count": None}
    sources = (imports.sub("", files[f"{module}.py"].decode()) for module in MODULES)
    cells = [{"cell_type": "code", "source": source, **empty} for source in sources]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    rest = {name: data for name, data in files.items() if name[:-3] not in MODULES}
    return rest | {"lab.ipynb": json.dumps(notebook).encode()}


def hand_ins(size: int) -> Iterator[tuple[str, Files]]:
    rng, model = random.Random(0), model_hand_in()
    text = model["REPORT.md"].decode()
    rest = {name: data for name, data in model.items() if name.endswith(".py")}
    for number, (kind, code) in enumerate(code_of_the_class(size, rng)):
        student = f"{kind}-{number:03}"
        files = dict(signed(code if kind == "blank" else {**rest, **code}, student))
        if kind != "blank" and rng.random() < 2 / 3:
            files["report.pdf"] = pdf_of(text, plots(number))
        elif kind != "blank":
            files["REPORT.md"] = re.sub(r"!\[.*\n", "", text).encode()
            files |= {f"plot_{n}.png": plot for n, plot in enumerate(plots(number))}
        yield student, in_a_notebook(files) if rng.random() < 1 / 2 else files


def main(size: int) -> bool:
    with scratch_folder() as folder:
        for student, files in hand_ins(size):
            write_files(folder / "class" / student, files)
        with watching_memory() as peaks:
            span = grade("mlp", folder / "class", folder / "out", 2, "--sandbox", "docker")
        seen: Counter[str] = Counter()
        for path in (folder / "out/results").glob("*.json"):
            result, kind = json.loads(path.read_bytes()), path.stem.partition("-")[0]
            seen[kind] += 1
            seen[f"{kind}, mended"] += bool(result["slips"])
            seen[f"{kind}, in doubt"] += bool(result["doubts"])
    print("; ".join(f"{count} {kind}" for kind, count in sorted(seen.items()) if count))
    print(f"Memory of the grader's processes: {peaks.with_children:.0f} MB")
    return report(f"{size} hand-ins", span.seconds, "s", at_most=SECONDS_EACH * size)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 120))
