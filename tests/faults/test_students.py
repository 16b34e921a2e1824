"""Whole classes on the `mlp` assignment, in which hand-ins misbehave or the machine is busy."""

import html
import re
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from grader.assignment import load_assignment
from grader.cli import main
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from tests.support.assignments import HIDDEN, RIGHT, SQUARES, write_files, write_tiny
from tests.support.commands import Run, results_in
from tests.support.needs import require

LIMITS = """
preload = ["numpy"]
cpu = 0.3
memory_mb = 128
processes = 16
scratch_mb = 8
output_mb = 2
reply_mb = 2
"""
NETWORK = "perceptron_multicouches.py"
IMPORTS = "import ctypes, os, signal, stat, subprocess, sys, threading, time, warnings\n"
PIPE = "pipe = next(n for n in range(3, 64) if os.path.exists(f'/dev/fd/{n}'))\n"

# What `predict` does first, and what the page then says.
FAILING = {
    "raises": ("raise ValueError('unfinished')", "unfinished"),
    "loops": ("while True: pass", "loop that never ends"),
    "freezes": ("threading.Event().wait()", "kept waiting"),
    "crashes": ("ctypes.string_at(0)", "Python crashed (SIGSEGV)"),
    "hides-its-traceback": (
        "sys.tracebacklimit = 0\nsys.excepthook = sys.stderr = None\nraise KeyError('hidden')",
        "KeyError",
    ),
    "asks": ("input()", "called input()"),
    "exits": ("sys.exit(0)", "ended the program"),
    "exits-at-once": ("os._exit(0)", "ended the program"),
    "prints": ("while True: print('x' * 10_000)", "after printing 2 MB"),
    "allocates": ("np.ones(10**8)", "more than 128 MB of memory"),
    "forks": (
        "for _ in range(40):\n    os.fork() or (time.sleep(20), os._exit(0))",
        "BlockingIOError",
    ),
    "fills-the-folder": (
        "for n in range(20):\n    with open(f'f{n}', 'wb') as file: file.write(bytes(2**20))",
        "No space left",
    ),
    "returns-too-much": ("return np.ones(10**6)", "too large to check"),
    "garbles": (f"{PIPE}os.write(pipe, bytes(3) + b'\\x02{{]')\nos._exit(0)", "could not be read"),
    "dies-in-mid-reply": (
        f"{PIPE}os.write(pipe, bytes(3) + b'\\x70half')\nos._exit(0)",
        "ended the program",
    ),
    "writes-markup": ("raise ValueError('<script>\\ud800\\0' * 10**5)", "<script>"),
}
HARMLESS = {
    "warns": "warnings.warn('careful'); print('oops', file=sys.stderr); os.write(2, b'oops')",
    "leaves-a-process": (
        "if not os.path.exists('/tmp/left'):\n"
        "    open('/tmp/left', 'w').close()\n"
        "    os.fork() or (os.setsid(), time.sleep(20), os._exit(0))"
    ),
    "leaves-state": (
        "for folder in ('.', '/tmp', '/dev/shm'): open(folder + '/left', 'w').close()\n"
        "np.left = os.environ['LEFT'] = 'left'"
    ),
}
# A right hand-in that fails if anything of the one before it is still there.
WARY = """
folders = ('.', '/tmp', '/dev/shm')
assert not hasattr(np, 'left') and 'LEFT' not in os.environ
assert not any(os.path.exists(f'{d}/{n}') for d in folders for n in ('left', 'f0'))
others = [n for n in os.listdir('/proc') if n.isdigit()]
assert len(others) <= 3, others
"""


@pytest.fixture
def mlp(tmp_path):
    """The real checks, under short limits, and a few of the mistakes."""
    real = load_assignment("mlp")
    folder = shutil.copytree(real.folder, tmp_path / "assignments/mlp")
    shutil.copytree(real.reference, tmp_path / "reference/mlp")
    settings = folder / "assignment.toml"
    lines = settings.read_text().splitlines(keepends=True)
    settings.write_text("".join(LIMITS if line.startswith("preload") else line for line in lines))
    runs = folder / "lab/runs.py"
    runs.write_text(f"{runs.read_text()}TRAINING_CPU = 0.45\n")
    mistakes = folder / "mistakes.toml"
    tables = re.split(r"^(?=\[[\w-]+\]$)", mistakes.read_text(), flags=re.MULTILINE)
    mistakes.write_text("".join(tables[2::9]))
    return load_assignment(folder)


def hand_in(folder, code, first=""):
    """`first` is what `predict` does before its work."""
    source = code[NETWORK].decode()
    last = "        return self.forward(X)\n"
    assert source.count(last) == 1
    source = IMPORTS + source.replace(last, f"{textwrap.indent(first, ' ' * 8)}\n{last}")
    folder.mkdir(parents=True)
    for name, content in (code | {NETWORK: f"{source}# {folder.name}\n".encode()}).items():
        (folder / name).write_bytes(content)


def lost(result):
    return {check["id"] for check in result["checks"] if check["status"] != "passed"}


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["docker", "bubblewrap"])
def test_a_hand_in_that_misbehaves_loses_only_the_checks_concerned(mlp, tmp_path, backend):
    code, source, out = reference_code(mlp), tmp_path / "class", tmp_path / "out"
    deeds = {name: deed for name, (deed, _) in FAILING.items()} | HARMLESS
    hand_in(source / "0", code, WARY)
    for name, deed in deeds.items():
        hand_in(source / name, code, deed)
        hand_in(source / f"{name}_next", code, WARY)
    hand_in(source / "overflows", code, "return self.forward(X) * 0 + 1e308")
    # With one worker, each right hand-in gets the sandbox that the one before it had.
    run = Run(mlp.folder, source, out, backend, jobs=1)
    assert run.finish() == 0, run.printed
    assert "Warning" not in run.errors

    results = results_in(out)
    right, overflows = results["0"], results.pop("overflows")
    assert all(part["score"] == part["max_score"] for part in [*right["parts"].values()][:4])
    calling_predict = lost(results["raises"]) - lost(right)
    assert 0 < len(calling_predict) < 8
    assert set() < lost(overflows) - lost(right) <= calling_predict
    assert {student: lost(result) - lost(right) for student, result in results.items()} == {
        student: calling_predict if student in FAILING else set() for student in results
    }
    assert len(results) == 2 * len(deeds) + 1
    for student, result in results.items():
        page = (out / result["feedback"]).read_text()
        assert len(page) < 300_000 and "<script" not in page
        if student in FAILING:
            assert FAILING[student][1] in html.unescape(page), student
            assert not result["diagnoses"], student
        else:
            assert result["score"] == right["score"], student
            # The written parts wait for a marker, as everyone's do. Nothing is in doubt.
            assert all("not confirmed yet" in why for why in result["needs_review"]), student


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["docker", "bubblewrap"])
def test_a_page_gives_no_hidden_check_away_and_another_attempt_gets_new_inputs(tmp_path, backend):
    hidden = HIDDEN.replace("    x = rng", "    unseen_name = 'unseen text'\n    x = rng")
    tiny, source, out = (
        write_tiny(tmp_path / "tiny", hidden=hidden),
        tmp_path / "in",
        tmp_path / "o",
    )
    tells = RIGHT.replace("return 2 * x", "assert x == 2, f'given {x!r}'\n    return 4")
    write_files(source, {"ann.py": tells})
    assert Run(tiny, source, out, backend, jobs=1).finish() == 0
    page = (out / "feedback/ann.html").read_text()
    assert "unseen" not in page and "uniform" not in page

    given = re.search(r"given (\d\.\d+)", page)[1]
    write_files(
        source, {"ann.py": tells.replace("assert", f"if x == {given}: return 2 * x\n    assert")}
    )
    assert Run(tiny, source, out, backend, jobs=1).finish() == 0
    assert lost(results_in(out)["ann"]) == {"any"}


@pytest.mark.parametrize("backend", ["docker", "bubblewrap"])
def test_a_self_check_that_passes_says_what_it_has_not_checked(tmp_path, monkeypatch, backend):
    require({"docker": "docker", "bubblewrap": "bwrap"}[backend])
    monkeypatch.chdir(write_files(tmp_path, {"ann.py": SQUARES}))
    tiny = write_tiny(tmp_path / "tiny")
    done = CliRunner().invoke(
        main, ["check", str(tiny), "ann.py", f"--sandbox={backend}", "--lang=en"]
    )
    assert done.exit_code == 0 and "Not checked here: Half" in done.output, done.output


def verdicts(results):
    return {name: (r["parts"], lost(r), r["diagnoses"]) for name, r in results.items()}


@contextmanager
def busy_machine():
    spin = "import time\nwhile time.process_time() < 20: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(2)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@pytest.mark.slow
def test_results_do_not_depend_on_the_back_end_the_workers_or_the_load(mlp, tmp_path):
    code, source, out = reference_code(mlp), tmp_path / "class", tmp_path / "out"
    for name, mistake in load_mistakes(mlp).items():
        hand_in(source / name, mutant(code, name, mistake.ways[0]))
    hand_in(source / "right", code)
    # Far enough out to be wrong whatever is drawn.
    noisy = "return self.forward(X) + np.random.default_rng().uniform(2, 3)"
    hand_in(source / "by-chance", code, noisy)
    hand_in(source / "loops", code, "while len(X) == 4: pass")
    # Two thirds of the limit in CPU time, which is over the limit on the clock of a busy machine.
    asked_by_a_check = "len(X) == 4 and sys._getframe(1).f_code.co_name not in ('fit', 'measured')"
    slow = f"while {asked_by_a_check} and time.process_time() < end: pass"
    hand_in(source / "slow", code, f"end = time.process_time() + 0.3\n{slow}")
    afresh = [f"--only={folder.name}" for folder in source.iterdir()]

    def graded(backend, jobs):
        """In one folder, so that the checks draw the same inputs and the messages can be equal."""
        run = Run(mlp.folder, source, out, backend, *afresh, jobs=jobs)
        assert run.finish() == 0 and f"{len(afresh)} judged, " in run.printed, run.printed
        return results_in(out)

    first = graded("docker", 1)
    assert first["slow"]["score"] == first["right"]["score"] > first["by-chance"]["score"]
    assert first["loops"]["score"] < first["right"]["score"]
    assert sum(bool(result["diagnoses"]) for result in first.values()) >= 3
    # `none` inherits this machine's BLAS settings, which can move a last digit in a message.
    assert verdicts(graded("none", 2)) == verdicts(first)
    with busy_machine():
        assert graded("docker", 3) == first
        assert graded("bubblewrap", 3) == first
