import pytest

from grader.kit.starter import starter_files
from grader.loading import find_program
from grader.messages import Wording
from grader.results import Choice
from tests.support.kits import MLP, RIGHT, filled_in

CODE = {name: RIGHT[name] for name in RIGHT if name.startswith(("activ", "couche", "percep"))}


def notes(files):
    findings = find_program(files, MLP, Choice()).findings
    assert not (findings.reviews or findings.deductions)
    return [(note.id, note.args.get("file"), note.args.get("line")) for note in findings.notes]


@pytest.mark.parametrize(
    ("content", "kind", "line"),
    [
        (b"def f():\n    a = 1\n\tb = 2\n    return a\n", "tabs", 3),
        (b"def f():\n\ta = 1\n    b = 2\n    return a\n", "tabs", 2),
        ("a = '\xa0'\nb =\xa02\n".encode(), "invisible", 2),
        ("a = 1\r\n\r\nb = 'été'\r\n".encode("cp1252"), "encoding", 3),
        ("a = 1\n".encode("utf-16"), "encoding", 1),
    ],
)
def test_what_python_refuses_and_we_read_is_named_at_no_cost(content, kind, line):
    assert notes(CODE | {"a.py": content}) == [(f"loading.mend.{kind}", "a.py", line)]


@pytest.mark.parametrize(
    "content",
    [
        "def f():\n\treturn 'é\xa0'  # \xa0\n".encode("utf-8-sig"),
        "# coding: cp1252\na = 'été'\n".encode("cp1252"),
    ],
)
def test_what_python_accepts_has_no_note(content):
    assert notes(CODE | {"a.py": content}) == []


def test_the_starter_beside_a_notebook_is_not_remarked_on():
    files = dict(starter_files(MLP, Wording("en")))
    files["mlp.ipynb"] = filled_in(files["mlp.ipynb"], [text.decode() for text in CODE.values()])
    assert notes(files) == []
