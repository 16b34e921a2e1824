"""Run every experiment, then write `figures/` and the tables of `REPORT.md` again.

Usage: `python experiments.py`. It needs numpy, matplotlib and scikit-learn.
"""

import re
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np
import plots
import problems
from matplotlib.figure import Figure
from training import INITIALISATIONS, accuracy, train, train_simple, train_xor

XOR_ARCHITECTURES = ((2, 2, 1), (2, 3, 1), (2, 4, 1), (2, 2, 2, 1))
XOR_SEEDS = 10


class Study(NamedTuple):
    """A table, whose first row is its header, and figures by file name."""

    table: list[list[str]]
    figures: dict[str, Figure]


def xor_study() -> Study:
    table = [["XOR network", *INITIALISATIONS, "Median final loss, Xavier"]]
    runs = {}
    for architecture in XOR_ARCHITECTURES:
        row = [str(list(architecture))]
        for start in INITIALISATIONS:
            networks = [train_xor(architecture, start, seed) for seed in range(XOR_SEEDS)]
            solved = sum(accuracy(network, problems.xor()) == 1 for network in networks)
            row.append(f"{solved}/{XOR_SEEDS}")
            runs[architecture, start] = networks
        loss = median(network.history["loss"][-1] for network in runs[architecture, "Xavier"])
        table.append([*row, f"{loss:.3f}"])
    best = min(runs[(2, 2, 1), "Xavier"], key=lambda network: network.history["loss"][-1])
    return Study(table, {"learned_weights": plots.learned_weights(best)})


def data_study() -> Study:
    table = [["Data set", "Features", "Test samples", "Simple perceptron", "Multilayer"]]
    gate = problems.xor()
    models = {"XOR": (gate, train_simple(gate), train_xor((2, 4, 1), "Xavier", seed=0))}
    for name, problem in (problems.synthetic() | problems.real()).items():
        simple, network = train_simple(problem.train), train(problem, [16], epochs=1000)
        models[name] = problem.test, simple, network
        samples, features = problem.test.X.shape
        scores = [f"{accuracy(model, problem.test):.1%}" for model in (simple, network)]
        table.append([name, str(features), str(samples), *scores])
    surfaces = plots.decision_surfaces({name: models[name] for name in ("XOR", "Moons", "Circles")})
    curves = plots.learning_curves(models["Digits, odd or even"][2])
    return Study(table, {"decision_surfaces": surfaces, "learning_curves": curves})


def architecture_study() -> Study:
    table = [["Architecture", "Parameters", "Training accuracy", "Test accuracy"]]
    problem = problems.spirals()
    scores = {}
    for hidden in ([2], [8], [32], [8, 8], [8, 8, 8]):
        # At a rate of 1 the deep networks oscillate, and rounding errors decide their scores.
        networks = [train(problem, hidden, epochs=3000, seed=seed, rate=0.5) for seed in range(3)]
        name = str(networks[0].architecture)
        size = sum(layer.weights.size + layer.bias.size for layer in networks[0].couches)
        scores[name] = [accuracy(network, problem.test) for network in networks]
        learned = mean(accuracy(network, problem.train) for network in networks)
        table.append([name, str(size), f"{learned:.1%}", f"{mean(scores[name]):.1%}"])
    return Study(table, {"architectures_compared": plots.architectures_compared(scores)})


def overfitting_study() -> Study:
    problem, hidden, epochs = problems.scarce(), [16, 16], 4000
    free = train(problem, hidden, epochs)
    # Entry i of the history follows step i + 1, and the same seed takes the same steps again.
    best_epoch = int(np.argmin(free.history["val_loss"])) + 1
    networks = {
        "None": free,
        "Weight decay": train(problem, hidden, epochs, decay=0.002),
        "Early stopping": train(problem, hidden, best_epoch),
    }
    table = [["Regularisation", "Epochs", "Training accuracy", "Validation loss", "Test accuracy"]]
    for name, network in networks.items():
        losses = network.history["val_loss"]
        learned, tested = accuracy(network, problem.train), accuracy(network, problem.test)
        table.append(
            [name, str(len(losses)), f"{learned:.1%}", f"{losses[-1]:.3f}", f"{tested:.1%}"]
        )
    return Study(table, {"overfitting": plots.overfitting(networks, problem.train)})


def with_table(report: str, table: list[list[str]]) -> str:
    """Replace the report's Markdown table that has the same first heading."""
    header, *rows = table
    text = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
    old = re.compile(rf"^\| {re.escape(header[0])} \|.*\n(\|.*\n)*", re.MULTILINE)
    if not old.search(report):
        raise ValueError(f"REPORT.md needs a table whose first heading is {header[0]!r}")
    return old.sub(text, report)


def main() -> None:
    folder = Path(__file__).parent
    (folder / "figures").mkdir(exist_ok=True)
    report = (folder / "REPORT.md").read_text(encoding="utf-8")
    for run in (xor_study, data_study, architecture_study, overfitting_study):
        study = run()
        report = with_table(report, study.table)
        for name, figure in study.figures.items():
            figure.savefig(folder / "figures" / f"{name}.png", dpi=80, metadata={"Software": None})
            print(f"wrote figures/{name}.png")
    (folder / "REPORT.md").write_text(report, encoding="utf-8", newline="\n")
    print("wrote the tables of REPORT.md")


if __name__ == "__main__":
    main()
