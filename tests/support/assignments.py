"""A tiny assignment, and graders for it and for `mlp`, with no sandbox."""

import textwrap
from contextlib import contextmanager
from pathlib import Path

from grader.assignment import load_assignment
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.sandbox import prepare

DATES = Path(__file__).with_name("dates")
"""A small assignment with one of everything."""
CODE_PARTS = frozenset({"forward", "backward", "training", "xor"})

SETTINGS = """
name = "tiny"
title = { en = "Doubling", fr = "Doubler" }
[parts.double]
points = 6
title = { en = "Double", fr = "Double" }
[parts.half]
points = 4
title = { en = "Half", fr = "Moitié" }
[code]
names = ["double", "half"]
repair = false
[sandbox]
cpu = 0.5
"""
PUBLIC = '''
from grader.judge import check, expect

@check(part="double", points=1, fr="Le double de 2 est 4.")
def test_two(student):
    """Twice 2 is 4."""
    expect(student.double(2)).close_to(4)
'''
HIDDEN = '''
from grader.judge import check, expect

@check(part="double", points=2, fr="Tout nombre est doublé.")
def test_any(student, rng):
    """Any number is doubled."""
    x = rng.uniform(5, 9)
    expect(student.double(x)).close_to(2 * x)

@check(part="half", points=1, fr="La moitié de 8 est 4.")
def test_half(student):
    """Half of 8 is 4."""
    expect(student.half(8)).close_to(4)
'''
RIGHT = "def double(x):\n    return 2 * x\n\ndef half(x):\n    return x / 2\n"
SQUARES = RIGHT.replace("2 * x", "x * x")


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(content), "utf-8")
    return folder


def write_tiny(folder, **changes):
    files = {"settings": SETTINGS, "public": PUBLIC, "hidden": HIDDEN} | changes
    names = {
        "settings": "assignment.toml",
        "public": "public/test_public.py",
        "hidden": "hidden/test_hidden.py",
    }
    return write_files(folder, {names[kind]: text for kind, text in files.items()})


@contextmanager
def grader_of(name):
    assignment = load_assignment(name)
    environment = prepare("none", assignment.settings.sandbox, assignment.folder)
    with Grader(assignment, environment) as grader:
        yield grader


def judged(grader, files, parts=None, secret=b"secret", repair=False):
    files = {"work.py": files.encode()} if isinstance(files, str) else files
    parts = parts or grader.assignment.settings.judged_parts
    return grader.grade(Job(files, secret, parts, repair=repair))


def statuses(result):
    return {outcome.check: outcome.status for outcome in result.outcomes}
