"""Code that the loader's guess fails is run as Python would run it, and keeps the better result."""

import json
import sys
import textwrap
from types import ModuleType
from unittest import mock

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment import Assignment
from grader.loading import find_program, may_skip, payload_of
from grader.results import Choice
from grader.sandbox.guest.loading import Namespace
from grader.settings.code import Code
from tests.support.code_forms import LAYER, NETWORK, NUMPY, TESTS, notebook

HELPERS = """
class Box:
    size = 0
    def __init__(self): self.items = []
    def ranger(self, item): self.items.append(item)
box, table, a, b = Box(), {}, 1, 2
def noter(function):
    box.ranger(function())
    return function
def grow(by):
    global a
    a += by
def state(): return a, b, Box.size, box.items, table
"""
PLAIN = ["c = {n}", "d = ({n}, 'x')", "def g(): return {n}", "class K: k = {n}", "import math"]
ACTING = [
    *("a = {n}", "b = a + {n}", "a, b = b, a", "b *= {n}", "grow({n})", "del b; b = {n}"),
    *("box.ranger({n})", "box.ranger(a)", "same = box; same.items += [{n}]", "Box.size += a"),
    *("table[a] = b", "view = table; view[{n}] = 0", "table.pop(a, None)", "box = Box()"),
    *("[box.ranger(i) for i in range({n})]", "(b := {n})", "globals()['b'] = {n}"),
    "@noter\ndef h(): return {n}",
    "def k(x=box.ranger({n})): pass",
    "class Sub(Box):\n    box.ranger({n})",
]
BLOCKS = [
    *("{}", "{}", "{}", "for b in range(2):\n{inside}", "if a > b:\n{inside}"),
    *("if __name__ == '__main__':\n{inside}", "try:\n{inside}\nfinally:\n    b += 1"),
]


def programs(statements, blocks):
    def written(statement, block, n):
        statement = statement.format(n=n)
        return block.format(statement, inside=textwrap.indent(statement, "    "))

    one = st.builds(
        written, st.sampled_from(statements), st.sampled_from(blocks), st.integers(0, 4)
    )
    return st.lists(one, max_size=8).map("\n".join)


def by_python(main, helper):
    module = ModuleType("helper")
    exec(helper, vars(module))
    names = {"__name__": "__main__"}
    with mock.patch.dict(sys.modules, helper=module):
        exec(main, names)
    return names["f"]()


def by_loader(mlp, main, helper, in_order):
    only_f = msgspec.structs.replace(mlp.settings, code=Code(names=("f",)))
    files = {"main.py": main.encode(), "helper.py": helper.encode()}
    program = find_program(files, Assignment(mlp.folder, only_f), Choice(), in_order=in_order)
    return program, Namespace(program.payload)


@settings(max_examples=200)
@given(programs(PLAIN + ACTING, BLOCKS), programs(PLAIN + ACTING, BLOCKS), st.booleans())
def test_in_order_a_program_computes_what_python_does(mlp, first, second, shares):
    own = "from helper import box, table\n" if shares else ""
    main = f"import helper\n{HELPERS}{own}{first}\ndef f(): return state(), helper.state()"
    _, namespace = by_loader(mlp, main, HELPERS + second, in_order=True)
    assert namespace.get("f")() == by_python(main, HELPERS + second)


@settings(max_examples=200)
@given(programs([*PLAIN, "a = {n}", "b = a", "c = b", "b += 1", "T[{n}] = c"], ["{}"] * 9 + BLOCKS))
def test_the_first_try_computes_what_python_does_unless_a_second_is_offered(mlp, statements):
    main = (
        f"from helper import T\na = 1\nb = a + 1\nc = 0\n{statements}\ndef f(): return a, b, c, T"
    )
    program, namespace = by_loader(mlp, main, "T = {}", in_order=False)
    if not may_skip(program.modules, program.graded_files):
        assert namespace.get("f")() == by_python(main, "T = {}")


def test_definitions_and_constants_alone_get_no_second_try(mlp):
    main = "from helper import T\nN = 2 * 3\nclass A:\n    @property\n    def p(self): ...\nf = A"
    program, _ = by_loader(mlp, main, "T = {}", in_order=False)
    assert not may_skip(program.modules, program.graded_files)
    program, _ = by_loader(mlp, main, "T = {}\nT.fromkeys('a')", in_order=False)
    assert may_skip(program.modules, program.graded_files)


@pytest.mark.parametrize(
    "demonstration",
    [
        "while True:\n    T += []",
        "exit()",
        "1 / 0",
        "import absent",
        "import time; time.sleep(1e6)",
    ],
)
def test_in_order_a_demonstration_that_fails_or_never_ends_costs_only_itself(demonstration):
    source = f"T = []\nput = T.append\nput(40)\n{demonstration}\nput(2)\ndef f(): return sum(T)"
    with mock.patch("sys.stdin"):  # `exit` closes it
        assert Namespace(payload_of(source, in_order=True)).get("f")() == 42


def test_a_long_statement_is_interrupted_at_the_same_place_each_time():
    source = "import json\nn = 0\nwhile True:\n    n += len(json.dumps([1]))"
    counts = {Namespace(payload_of(source, in_order=True)).get("n") for _ in range(2)}
    assert len(counts) == 1 and counts.pop() > 1000


FILLED_LATER = """
class Catalogue:
    def __init__(self): self.fiches = {}
    def inscrire(self, nom, f, pente): self.fiches[nom] = f, pente

class ActivationFunction:
    def __init__(self, nom): self.apply, self.pente = CATALOGUE.fiches[nom]
    def derivative(self, z): return self.pente(self.apply(z))

CATALOGUE = Catalogue()
CATALOGUE.inscrire("sigmoid", lambda z: 1 / (1 + np.exp(-z)), lambda a: a - a * a)
CATALOGUE.inscrire("tanh", np.tanh, lambda a: 1 - a * a)
CATALOGUE.inscrire("relu", lambda z: z.clip(0), lambda a: a > 0)
"""
ENDLESS = """
reseau = PerceptronMultiCouches([2, 2, 1])
reseau.fit(np.eye(2), np.ones((2, 1)), epochs=10**9, verbose=False)
"""


@pytest.mark.parametrize("form", ["script", "notebook"])
def test_a_table_filled_by_the_students_own_method_gets_full_marks(grade, form):
    cells = (NUMPY, FILLED_LATER, LAYER, NETWORK, ENDLESS, TESTS)
    files = {"a.py": "".join(cells)} if form == "script" else {"a.ipynb": notebook(*cells)}
    graded = grade(files)
    assert (graded.failed, graded.reviews, "in-order" in graded.notes) == ({}, {}, True)


def test_a_mistake_costs_the_same_whatever_the_demonstration_does(grade):
    wrong = NUMPY + LAYER.replace(" + self.bias", "") + NETWORK
    with_demo = grade({"a.py": wrong + ENDLESS + "del CoucheNeurones.backward"})
    assert with_demo.credits == grade({"a.py": wrong}).credits
    assert "in-order" not in with_demo.notes


CODE = NUMPY + LAYER + NETWORK


def showing(statement):
    return NETWORK.replace("signal = X.T", f"{statement}; signal = X.T")


OLD_FORMAT = {
    "nbformat": 3,
    "metadata": {"name": ""},
    "worksheets": [
        {
            "cells": [
                {"cell_type": "heading", "level": 1, "source": ["Un ", "titre"]},
                {"cell_type": "code", "input": CODE.splitlines(keepends=True), "outputs": []},
            ]
        }
    ],
}
AS_AT_HOME = {
    "display": {"a.ipynb": notebook(NUMPY, LAYER, showing("display(X)"))},
    "IPython": {
        "a.ipynb": notebook(
            NUMPY + "from IPython import display as d", LAYER, showing("d.clear_output()")
        )
    },
    "pylab": {"a.ipynb": notebook("%pylab inline", LAYER.replace("np.zeros", "zeros"), NETWORK)},
    "run": {
        "tp/1. La couche.ipynb": notebook(NUMPY, LAYER),
        "tp/2.ipynb": notebook("%run -i './1. La couche.ipynb'", NETWORK),
    },
    "exec": {"ma couche.py": NUMPY + LAYER, "b.py": "exec(open('ma couche.py').read())" + NETWORK},
    "a package that is not handed in": {
        "couche.ipynb": notebook(NUMPY, LAYER),
        "b.py": f"{NUMPY}import ipynb.fs.full.couche as c\n"
        + NETWORK.replace("CoucheNeurones", "c.CoucheNeurones"),
    },
    "old format": {"a.ipynb": json.dumps(OLD_FORMAT)},
    "notebook named py": {"a.py": notebook(CODE)},
    **{
        f"data at {path}": {
            "a.py": NUMPY + "import os" + LAYER + showing(f"X = X * np.loadtxt({path})"),
            "donnees/un.txt": "1",
        }
        for path in (
            "'Donnees/UN.txt'",
            r"'.\\Donnees\\un.txt'",
            r"r'C:\TP\un.txt'",
            "os.path.join('DONNEES', 'Un.txt')",
        )
    },
}


@pytest.mark.parametrize("name", AS_AT_HOME)
def test_what_runs_in_jupyter_on_windows_gets_full_marks(grade, name):
    graded = grade(AS_AT_HOME[name], parts=["forward"])
    assert (graded.failed, graded.reviews, graded.result.findings.deductions) == ({}, {}, ())


def in_cell(kind, text):
    return json.dumps({"cells": [{"cell_type": kind, "source": text}]})


@pytest.mark.parametrize(
    ("file", "content", "is_doubt"),
    [
        ("rendu", CODE, False),
        ("rendu.TXT", CODE, False),
        ("rendu.txt", CODE.replace("\n", "\r\n").encode("utf-16"), False),
        ("rendu.json", notebook(CODE), False),
        ("rendu.ipynb", in_cell("raw", CODE), True),
        ("rendu.ipynb", in_cell("markdown", f"Mon code :\n```python\n{CODE}```"), True),
        ("rendu.md", f"# Mon code\nLe voici :\n```python\n{CODE}```\nC'est tout.", True),
        ("rendu.html", f"<h1>Mon code</h1>\n<pre>{CODE.replace('>', '&gt;')}</pre>", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_work_that_is_no_script_is_found_beside_the_starter(grade, mlp, file, content, is_doubt):
    graded = grade({**mlp.starter, file: content}, parts=["forward"])
    assert (graded.failed, graded.reviews) == (
        {},
        {"code-in-text": {"file": file}} if is_doubt else {},
    )
    assert file in graded.result.graded_files


def test_code_quoted_in_a_report_never_replaces_the_scripts(grade):
    wrong = CODE.replace(" + self.bias", "")
    assert grade({"a.py": wrong, "rapport.txt": CODE}, parts=[]).result.graded_files == ("a.py",)


def test_a_text_with_the_blank_classes_raises_no_doubt(grade, mlp):
    sheet = b"Exercise 1\n" + mlp.starter["couche.py"]
    assert grade({**mlp.starter, "sujet.txt": sheet}, parts=[]).reviews == {}


def test_a_missing_class_is_a_doubt_only_if_something_could_be_it(grade):
    alone = grade({"a.py": NUMPY + LAYER}, parts=[])
    assert (alone.reviews, "not-found" in alone.notes) == ({}, True)
    assert "not-found" in grade({"a.py": NUMPY + LAYER + "def reseau(): ..."}, parts=[]).reviews


def test_a_damaged_notebook_under_another_suffix_goes_to_review(grade, mlp):
    graded = grade({**mlp.starter, "rendu.json": notebook(CODE)[:-9]}, parts=[])
    assert graded.reviews == {"damaged-notebook": {"file": "rendu.json"}}
