"""Tests that pass when the student runs their file count, whatever they share."""

import re
import textwrap

import numpy as np
import pytest

from tests.support.code_forms import LAYER, NETWORK, NUMPY, TESTS

CODE = NUMPY + LAYER + NETWORK
IMPORT = NUMPY + "import os, pytest\nfrom mlp import CoucheNeurones, PerceptronMultiCouches\n"
SEED = "np.random.seed(7)\n"
FIRST_DRAW = np.random.RandomState(7).rand()


def needing(first, second):
    """The two thorough tests, each of which first asserts something."""
    tests = TESTS.replace("def test_couche():", f"def test_couche():\n    assert {first}")
    return tests.replace("def test_reseau():", f"def test_reseau():\n    assert {second}")


def as_script(tests):
    return textwrap.dedent("\n".join(line for line in tests.split("\n") if line[:3] != "def"))


def in_a_class(tests):
    return textwrap.indent(tests.replace("():", "(self):"), "    ")


SEEDED = needing(f"np.random.rand() == {FIRST_DRAW}", f"np.random.rand() != {FIRST_DRAW}")
COUNTED = needing("next(COUNT) == 0", "next(COUNT) == 1")
COUNT = "import itertools\nCOUNT = itertools.count()\n"
SHARING = {
    "seed-at-the-top": {"test_a.py": IMPORT + SEED + SEEDED},
    "seed-in-the-code": {"mlp.py": CODE + SEED, "test_a.py": IMPORT + SEEDED},
    "seed-in-a-script": {"a.py": IMPORT + SEED + as_script(SEEDED)},
    "seed-beside-the-code": {"mlp.py": CODE + SEED + as_script(SEEDED)},
    "seed-in-conftest": {"conftest.py": NUMPY + SEED, "test_a.py": IMPORT + SEEDED},
    "seed-in-setup": {"test_a.py": f"{IMPORT}def setup_module():\n    {SEED}{SEEDED}"},
    "seed-in-a-fixture": {
        "test_a.py": IMPORT
        + f"@pytest.fixture(scope='module', autouse=True)\ndef graine():\n    {SEED}{SEEDED}"
    },
    "seed-for-a-class": {
        "test_a.py": f"{IMPORT}import unittest\nclass Essais(unittest.TestCase):\n"
        f"    @classmethod\n    def setUpClass(cls):\n        {SEED}{in_a_class(SEEDED)}"
    },
    "seed-before-each-call": {
        "a.py": IMPORT
        + needing(*[f"np.random.rand() == {FIRST_DRAW}"] * 2)
        + f"if __name__ == '__main__':\n  {SEED}  test_reseau()\n  {SEED}  test_couche()\n"
    },
    "setting": {
        "test_a.py": IMPORT
        + "np.seterr(under='print')\n"
        + needing(*["np.geterr()['under'] == 'print'"] * 2)
    },
    "counter": {"test_a.py": IMPORT + COUNT + COUNTED},
    "file-made-once": {
        "test_a.py": IMPORT + needing("open('fait', 'x')", "os.path.exists('fait')")
    },
    "prepared-by-a-test-that-checks-nothing": {
        "test_a.py": f"{IMPORT}VU = []\ndef test_a():\n    VU.append(1)\n{needing('VU', 'VU')}"
    },
    "computed-in-the-parameters": {
        "test_a.py": IMPORT
        + re.sub(r"(?m)^assert .*", "", as_script(TESTS))
        + "@pytest.mark.parametrize('obtenu, voulu', "
        + "[(sortie, np.full((3, 4), np.tanh(2.5))), (reseau.forward(X), attendu.T)])\n"
        + "def test_a(obtenu, voulu):\n"
        + "    assert obtenu.shape == voulu.shape and np.allclose(obtenu, voulu)\n"
    },
    "after-an-endless-demonstration": {
        "mlp.py": CODE + "while True:\n    pass\n",
        "test_a.py": IMPORT + SEED + SEEDED,
    },
}


def graded(grade, files):
    return grade({"mlp.py": CODE} | files, parts=["tests"])


def remarks(graded):
    notes = (note for outcome in graded.result.outcomes for note in outcome.exhibits)
    return [note.message.id for note in notes if note.ok is False]


@pytest.mark.parametrize("style", SHARING)
def test_they_catch_every_fault_and_are_not_said_to_fail(grade, style):
    result = graded(grade, SHARING[style])
    assert not result.failed and remarks(result) == []


def test_sharing_a_counter_is_no_way_to_catch_a_fault(grade):
    idle = "".join(
        f"def test_{n}():\n    PerceptronMultiCouches([2, 3, 1]).forward(np.ones((4, 2)))\n"
        f"    assert next(COUNT) == {n}\n"
        for n in range(2)
    )
    result = graded(grade, {"test_a.py": IMPORT + COUNT + idle})
    assert len(result.failed) == 5 and remarks(result) == []


def test_a_test_that_fails_in_order_too_catches_nothing(grade):
    result = graded(grade, {"test_a.py": IMPORT + SEED + SEEDED.replace(") != ", ") == ")})
    assert set(result.failed) == {"catches_network_shape", "catches_layer_left_out"}
    assert remarks(result) == ["loading.test-fails"] and not result.result.findings.reviews


LACKING = {
    "fixture": TESTS.replace("def test_reseau():", "def test_reseau(caplog):"),
    "module": needing("True", "__import__('absent_here').fine()"),
    "file": needing("True", "open('C:/Users/moi/attendu.txt')"),
}


@pytest.mark.parametrize("lack", LACKING)
def test_what_the_sandbox_lacks_is_a_doubt_where_it_costs_points(grade, lack):
    (doubt,) = graded(grade, {"test_a.py": IMPORT + LACKING[lack]}).result.findings.reviews
    assert (doubt.message.id, doubt.parts) == ("loading.test-needs-more", ("tests",))
    beside = graded(grade, {"test_a.py": IMPORT + LACKING[lack], "test_b.py": IMPORT + TESTS})
    assert not beside.failed and not beside.result.findings.reviews
