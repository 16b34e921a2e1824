import ast

import pytest

from grader.authoring.changes import changes
from grader.support.paths import bundled


def made(body):
    return {change.new for change in changes(f"def f(a, b):\n    {body}\n", "f.py")}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return a - b", {"a + b", "a", "b", "b - a"}),
        ("return a < b", {"a <= b", "a >= b"}),
        ("return a.T", {"a"}),
        ("return not a", {"a"}),
        ("return (1, 0.5, True)", {"2", "0", "1.0", "False"}),
        ("return g(a, b)", {"g(b, a)"}),
        ("return a.sum(axis=b)", {"a.mean(axis=b)", "a.sum()", "a"}),
        ("a += b", {"pass", "a -= b"}),
        ("raise ValueError(a - b)", {"pass"}),
        ("'Words.'; print(a - b); assert a > 1", set()),
    ],
)
def test_each_kind_of_slip_is_made(body, expected):
    assert made(body) == expected


def test_a_change_keeps_its_precedence_and_the_text_around_it():
    text = "def f(é, b):\n    return ['é', 2 ** (é * b)]  # ü\n"
    (change,) = (each for each in changes(text, "f.py") if each.new == "é + b")
    scope = {}
    exec(change.text, scope)
    assert (change.line, scope["f"](2, 3)) == (2, ["é", 32])
    assert change.text.endswith("]  # ü\n")


def test_outside_functions_only_graded_variables_change():
    found = changes("%time demo(1)\nAND = [1]\nother = 2\n", "cell", ("AND",))
    assert {change.line for change in found} == {2}


def test_every_change_to_real_code_is_python_and_differs_from_the_others():
    text = (bundled("reference") / "mlp/couche.py").read_text("utf-8")
    trees = [ast.dump(ast.parse(t)) for t in (text, *(c.text for c in changes(text, "couche.py")))]
    assert len(set(trees)) == len(trees) > 50
