"""Times `grader grade` on a class whose hand-ins have a ten-page PDF with ten uncaptioned plots.

    python -m benchmarks.figures [--students 120] [--jobs 2] [--sandbox docker] [--cpu]

No two students have the same picture, and the last plot is the only one of its kind, so every
plot is read. It exits with 1 if the class takes over 1.5 s a student (3 minutes for 120) or 1 GB,
or if a hand-in loses a point of `figures`. `--cpu` only reads and sorts the figures, and gives the
CPU time of that, which a busy machine changes little.
"""

import argparse
import io
import sys
import time
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from benchmarks.classes import model_hand_in, write_class
from benchmarks.documents import pdf_of
from benchmarks.measuring import grade, grades, report, scratch_folder, watching_memory
from grader.documents import Kind, Words, read_documents, sort_figures
from grader.results import Files
from grader.support.children import capped_child

SECONDS_EACH = 1.5
PLOTS = 10


def plots(seed: int) -> list[bytes]:
    """As matplotlib saves them by default: each with a title and named axes, most with a legend."""
    rng = np.random.default_rng(seed)
    figures = [Figure() for _ in range(PLOTS)]
    *curves, gap, sizes, weights = (figure.subplots() for figure in figures[3:])
    grid, epochs = np.linspace(-2, 2, 40), np.arange(1, 1000)
    for figure, name in zip(figures, ("XOR", "two moons", "circles"), strict=False):
        axes = figure.subplots()
        axes.contourf(grid, grid, np.outer(grid, grid + rng.random()), cmap="RdBu")
        for label in ("Class 0", "Class 1"):
            axes.scatter(*rng.uniform(-2, 2, (2, 40)), label=label, edgecolors="black")
        axes.set(title=f"Decision boundary of the MLP on {name}", xlabel="x1", ylabel="x2")
        axes.legend(loc="upper right")
    for number, axes in enumerate((*curves, gap)):
        for label in ("Training set", "Validation set"):
            axes.plot(epochs ** -rng.uniform(0.2, 0.6), label=label)
        axes.set(title=f"Learning curves of run {number}", xlabel="Epoch", ylabel="Squared error")
        axes.legend(loc="upper right")
    gap.set_title("Overfitting with thirty samples")
    sizes.bar(["[2, 2, 1]", "[2, 4, 1]", "[2, 8, 1]", "[2, 8, 8, 1]"], rng.uniform(0.6, 1, 4))
    sizes.set(title="Test accuracy by architecture", xlabel="Layers", ylabel="Accuracy")
    weights.imshow(rng.normal(size=(6, 8)), cmap="coolwarm")
    weights.set(title="Weights of the first layer", xlabel="Input", ylabel="Neuron")
    saved = [io.BytesIO() for _ in figures]
    for figure, file in zip(figures, saved, strict=True):
        figure.savefig(file, format="png")
    return [file.getvalue() for file in saved]


def hand_ins(students: int) -> Iterator[tuple[str, Files]]:
    files = {name: data for name, data in model_hand_in().items() if not name.endswith(".png")}
    text = files.pop("REPORT.md").decode()
    for number in range(students):
        yield f"s{number:03}", files | {"report.pdf": pdf_of(text, plots(number))}


def cpu_seconds_each(students: int) -> float:
    """Of this process and of its child, after a first hand-in that loads the models."""
    never = {"never": Kind(Words(""))}

    def used() -> float:
        return time.process_time() + float(sum(capped_child().process.cpu_times()[:2]))

    start = 0.0
    for number, (_, files) in enumerate(list(hand_ins(students + 1))):
        sort_figures(read_documents(files, {}).figures, (), never)
        start = start if number else used()
    return (used() - start) / students


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sandbox", default="docker")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    if options.cpu:
        each = cpu_seconds_each(options.students)
        return int(not report("CPU time for a report and its plots", each, "s", at_most=2))
    with scratch_folder() as folder:
        source, out = write_class(folder / "class", hand_ins(options.students)), folder / "out"
        with watching_memory() as peaks:
            seconds = grade("mlp", source, out, options.jobs, "--sandbox", options.sandbox).seconds
        full = sum(float(row["figures"]) == 5 for row in grades(out))
    met = (
        report("time", seconds, "s", at_most=SECONDS_EACH * options.students),
        report("memory of the grader's processes", peaks.with_children, "MB", at_most=1024),
        report("hand-ins with every figure found", full, "", at_least=options.students),
    )
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
