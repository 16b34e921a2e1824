"""Times finding and loading code, and the `tests` part: python -m benchmarks.loading [BACKEND]

The usual hand-in has both labs, a demonstration, unit tests and a script of experiments.
"""

# mypy: allow-untyped-calls

import statistics
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from grader.assignment import Assignment, load_assignment
from grader.loading import find_program, settle, try_faults
from grader.results import Choice, Files
from grader.sandbox import Sandbox, prepare
from tests.support import code_forms as forms

FAULTS = ("layer-shape", "layer-bias", "layer-activation", "network-shape", "network-layer")
EXPERIMENT = '''
def experience_{n}(X, y, tailles=(2, 4, 8)):
    """Compare plusieurs largeurs de couche cachée."""
    resultats = {{}}
    for taille in tailles:
        reseau = PerceptronMultiCouches([X.shape[1], taille, 1], learning_rate=0.{n}5)
        reseau.fit(X[:80], y[:80], X[80:], y[80:], epochs=2000, verbose=False)
        resultats[taille] = reseau.compute_accuracy(y[80:], reseau.predict(X[80:]))
        plt.plot(reseau.history["loss"], label=f"{{taille}} neurones")
    plt.xlabel("Époque")
    plt.legend()
    plt.savefig("experience_{n}.png")
    return resultats


print(experience_{n}(*make_moons(100, noise=0.2)))
'''


def hand_ins() -> Iterator[tuple[str, Files]]:
    usual = forms.handed_in(extras=["demo", "earlier-lab", "heavy-imports"])
    for label, count in (("usual", 25), ("ten times", 370), ("forty times", 1500)):
        scripts = [EXPERIMENT.format(n=n) for n in range(count)]
        parts = {f"exp{n}.py": "".join(scripts[n : n + 500]) for n in range(0, count, 500)}
        yield label, usual | {path: text.encode() for path, text in parts.items()}
    cells = [EXPERIMENT.format(n=n) for n in range(25)]
    work = (forms.NUMPY, forms.LAYER, forms.NETWORK, forms.TESTS, forms.DEMO)
    yield "notebook", {"tp.ipynb": forms.notebook("%matplotlib inline", *work, *cells).encode()}


def stages(files: Files, assignment: Assignment, sandbox: Sandbox) -> list[float]:
    """Milliseconds to find, to start a process, to load, and to run the student's tests."""
    marks = [time.perf_counter()]
    program = find_program(files, assignment, Choice())
    marks.append(time.perf_counter())
    with sandbox.session(program.payload, program.files, 0) as session:
        session.student["__loading__"]
        marks.append(time.perf_counter())
        reviews = settle(program, session).reviews
        marks.append(time.perf_counter())
        trial = try_faults(program, session, "faults", FAULTS)
        marks.append(time.perf_counter())
    assert not reviews and len(trial.caught) == len(FAULTS)
    return [1000 * (end - start) for start, end in pairwise(marks)]


def main(backend: Any = "none") -> None:
    assignment = load_assignment("mlp")
    print(f"{'median ms':12}{'kB':>6}{'find':>8}{'process':>8}{'load':>8}{'tests':>8}")
    with Sandbox(prepare(backend, assignment.settings.sandbox, assignment.folder)) as sandbox:
        for label, files in hand_ins():
            runs = [stages(files, assignment, sandbox) for _ in range(15)]
            medians = (f"{statistics.median(column):8.1f}" for column in zip(*runs, strict=True))
            print(f"{label:12}{sum(map(len, files.values())) // 1000:6}", *medians, sep="")


if __name__ == "__main__":
    main(*sys.argv[1:])
