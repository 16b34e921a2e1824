"""A student's tests earn points for the faults that they catch, however they are written."""

import re
import textwrap

import pytest

from grader.assignment import read_folder
from tests.support.code_forms import DEMO, LAYER, NETWORK, NUMPY, TESTS, notebook

CODE = NUMPY + LAYER + NETWORK
IMPORT = NUMPY + "from mlp import CoucheNeurones, PerceptronMultiCouches\n"
ALL = {"layer_shape", "no_bias", "no_activation", "network_shape", "layer_left_out"}
EVERY_CODE_PART = ["forward", "backward", "training", "xor", "tests"]
SCRIPT = textwrap.dedent("\n".join(line for line in TESTS.split("\n") if line[:3] != "def"))
BUILD = """
def batir():
    reseau = PerceptronMultiCouches([2, 3, 1])
    for couche in reseau.couches:
        couche.weights[:], couche.bias[:] = 0, 1
    return reseau

X, A = np.ones((4, 2)), 1 / (1 + np.exp(-1))
"""
PYTEST = """
import pytest

@pytest.mark.parametrize("m, wrong", [(4, 0), pytest.param(5, 0, id="five"), (2, 1)])
def test_couche(couche, m, wrong, tmp_path, capsys):
    assert couche.forward(np.ones((2, m))) == pytest.approx(np.full((3, m), A + wrong))

class TestReseau:
    @pytest.fixture(autouse=True)
    def _prepare(self, reseau):
        self.reseau = reseau

    def test_valeurs(self):
        with pytest.raises(ValueError):
            self.reseau.forward(np.ones((4, 7)))
        self.reseau.couches[1].bias[:] = 0
        assert self.reseau.forward(X) == pytest.approx(np.full((4, 1), 0.5))

if __name__ == "__main__":
    pytest.main([__file__])
"""
CONFTEST = """
import pytest

@pytest.fixture(name="reseau", params=[1, 2])
def faire_reseau(request):
    yield batir()

@pytest.fixture
def couche(reseau):
    return reseau.couches[0]
"""
UNITTEST = """
import unittest

class Base(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.X = X

    def setUp(self):
        self.reseau = batir()

    def proche(self, obtenu, attendu):
        self.assertEqual(obtenu.shape, attendu.shape)
        self.assertTrue(np.allclose(obtenu, attendu))

class Avant(Base):
    def test_couche(self):
        with self.subTest("couche"):
            self.proche(self.reseau.couches[0].forward(self.X.T), np.full((3, 4), A))

    def test_reseau(self):
        self.reseau.couches[1].bias[:] = 0
        self.proche(self.reseau.forward(self.X), np.full((4, 1), 0.5))

unittest.main()
"""
BY_PATH = """
import importlib.util
spec = importlib.util.spec_from_file_location("m", "C:\\\\TP\\\\2.2 mlp.py")
m = importlib.util.module_from_spec(spec)
spec.loader.exec_module(m)
"""
PLOTS = "    fig, (a, b) = plt.subplots(1, 2)\n    plt.savefig('absent/x.png')\n    assert"


def through(prefix):
    return TESTS.replace("CoucheN", prefix + "CoucheN").replace("Percep", prefix + "Percep")


def told(form, tests=TESTS):
    """The thorough tests, with another statement in place of each `assert`."""

    def statement(match):
        return textwrap.indent(form.format(match[2]), match[1])

    return re.sub(r"(?m)^( *)assert (.*)", statement, tests)


def as_doctest(tests):
    lines = (line.strip() for line in tests.split("\n") if line.strip() and line[:3] != "def")
    examples = (re.sub(r"assert (.*)", r"\1\nTrue", f">>> {line}") for line in lines)
    return "def exemples():\n    '''\n" + textwrap.indent("\n".join(examples), "    ") + "\n    '''"


def counting(last_line):
    """The thorough tests, each of which counts its errors and ends with this line."""
    tests = told("if not ({}):\n    erreurs += 1").replace("():", "():\n    erreurs = 0")
    return tests.replace("\n\n\ndef", f"\n    {last_line}\ndef") + f"    {last_line}\n"


SUMS_UP = "def bilan(nom, ok):\n    print(nom, '✓' if ok else '✗', '0 échec' * bool(ok))\n"
THOROUGH = {
    "prints-the-comparison": {"a.py": IMPORT + told("print('Test :', {})")},
    "prints-a-word": {
        "a.py": IMPORT + told("if {}:\n    print('bon')\nelse:\n    print('mauvais')")
    },
    "returns-early": {"a.py": IMPORT + told("if not ({}):\n    return False")},
    "returns-all": {
        "a.py": IMPORT
        + told("ok &= {}")
        .replace("():", "():\n    ok = True")
        .replace("\ndef", "\n    return ok\ndef")
        .replace("\n    return ok", "", 1)
        + "    return ok\n"
    },
    "returns-a-count": {"a.py": IMPORT + counting("return erreurs")},
    "prints-a-count": {"a.py": IMPORT + counting("print('Échecs :', erreurs)")},
    "prints-a-tally": {"a.py": IMPORT + counting("print(f'{2 - erreurs}/2')")},
    "private": {"a.py": IMPORT + TESTS.replace("def test", "def _test")},
    "raises-after-comparing": {
        "a.py": IMPORT + told("if not ({}):\n    raise ValueError").replace("def test", "def voir")
    },
    "parametrised-class": {
        "a.py": f"{IMPORT}import pytest\n@pytest.mark.parametrize('n', [1])\nclass TestA:\n"
        + textwrap.indent(TESTS.replace("():", "(self, n):"), " ")
    },
    "swallows": {"a.py": IMPORT + told("try:\n    assert {}\nexcept Exception:\n    print('❌')")},
    "tells-a-helper": {"a.py": IMPORT + SUMS_UP + told("bilan('avant', {})")},
    "prints-at-top-level": {"a.py": IMPORT + told("ok = {}\nprint(f'Test : {{ok}}')", SCRIPT)},
    "doctest": {"a.py": IMPORT + as_doctest(TESTS)},
    "then-asserts-that-it-learns": {
        "a.py": IMPORT
        + TESTS.replace("def test_reseau():", "")
        + "    reseau.fit(X, np.zeros((4, 1)), epochs=10**9)\n"
        + "    assert reseau.predict(X).max() < 0.01\n"
    },
    "pytest": {"t/test_a.py": IMPORT + BUILD + PYTEST, "t/conftest.py": IMPORT + BUILD + CONFTEST},
    "unittest": {"Vérifications.py": IMPORT + BUILD + UNITTEST},
    "top-level": {"essai.py": IMPORT + SCRIPT},
    "under-main": {"mlp.py": CODE + "if __name__ == '__main__':" + textwrap.indent(SCRIPT, "  ")},
    "in-main": {"a.py": IMPORT + "def main():" + textwrap.indent(SCRIPT, "  ") + "\nmain()"},
    "cells": {"a.ipynb": notebook(IMPORT, *SCRIPT.split("\n"), DEMO)},
    "same-name": {"a.py": IMPORT + TESTS.replace("test_reseau", "test_couche")},
    "np-testing": {
        "a.py": IMPORT + TESTS.replace("assert np.allclose", "np.testing.assert_allclose")
    },
    "raise": {
        "a.py": IMPORT
        + TESTS.replace("assert ", "verifier(")
        .replace("(3, 4)", "(3, 4))")
        .replace("1)\n    ver", "1))\n    ver")
        .replace("2.5))", "2.5)))")
        .replace("u.ravel())", "u.ravel()))")
        + "def verifier(ok):\n    if not ok:\n        raise ValueError\n"
    },
    "module": {"a.py": NUMPY + "import src.mlp as m\n" + through("m.")},
    "alias": {
        "a.py": NUMPY
        + "from mlp import CoucheNeurones as MaCoucheNeurones\n"
        + "from mlp import PerceptronMultiCouches as MaPerceptronMultiCouches\n"
        + through("Ma")
    },
    "by-path": {"mlp.py": "", "2.2 mlp.py": CODE, "a.py": NUMPY + BY_PATH + through("m.")},
    "pasted-copy": {"test_a.py": CODE + TESTS},
    "before-the-last-version": {"mlp.py": CODE + SCRIPT + LAYER + NETWORK},
    "plots": {
        "a.py": IMPORT + "import matplotlib.pyplot as plt\n" + TESTS.replace("    assert", PLOTS)
    },
    "then-trains": {
        "a.py": IMPORT + TESTS + "    while True:\n        reseau.train_epoch(X, np.ones((4, 1)))\n"
    },
}
IDLE = {
    "prints-values": BUILD
    + "def test():\n    print(batir().forward(X), 'attendu', A, batir().forward(X).shape)",
    "prints-classes": BUILD + "def test():\n    print(batir().forward(X) > 0.6)",
    "prints-failure": told("print('OK' if not ({}) else 'ÉCHEC')"),
    "prints-after-training": BUILD
    + "def test_xor():\n    r = batir()\n    r.fit(X, np.ones((4, 1)), epochs=10**9)\n"
    + "    print('bon' if r.predict(X).round()[3][0] == 1 else 'mauvais')",
    "doctest-expects-nothing": BUILD + "def f():\n    '>>> _ = batir().forward(X)[3][0]'",
    "always-true": BUILD + "def test():\n    print(batir().forward(X)[3][0])\n    assert True",
    "always-fails": TESTS.replace("assert np.allclose", "assert not np.allclose"),
    "unrelated": "def test():\n    assert 1 + 1 == 2",
    "not-none": BUILD + "def test():\n    assert batir().forward(X) is not None",
    "fails-when-run-again": BUILD
    + "def test(seen=[]):\n    seen.append(batir().forward(X))\n    assert len(seen) == 1",
    "long-training": BUILD
    + "def test_xor():\n    r = batir()\n    r.fit(X, np.zeros((4, 1)), epochs=10**9)\n"
    + "    assert r.predict(X).max() < 0.01",
}


def caught(grade, files):
    credits = grade({"mlp.py": CODE} | files, parts=["tests"]).credits
    return {name for name in ALL if credits[f"catches_{name}"]}


@pytest.mark.parametrize("style", THOROUGH)
def test_thorough_tests_catch_every_fault(grade, style):
    assert caught(grade, THOROUGH[style]) == ALL


@pytest.mark.parametrize("style", IDLE)
def test_tests_that_check_nothing_catch_nothing(grade, style):
    compile(IDLE[style], style, "exec")
    assert caught(grade, {"test_a.py": IMPORT + IDLE[style]}) == set()


def test_tests_that_pass_on_a_blank_forward_pass_catch_nothing(grade):
    blank = CODE.replace("return self.last_activation", "return X")
    tests = (
        "def test(X=np.ones((2, 5))):\n    assert np.allclose(CoucheNeurones(2, 2).forward(X), X)"
    )
    failed = grade({"mlp.py": blank + tests}, parts=["tests"]).failed
    assert [each.message.id for each in failed.values()] == ["own-tests.nothing-to-test"] * 5


def test_shapes_alone_catch_the_wrong_shapes_alone(grade):
    shapes = TESTS.replace("assert np.allclose", "np.allclose")
    assert caught(grade, {"test_a.py": IMPORT + shapes}) == {"layer_shape", "network_shape"}


def test_a_zero_bias_hides_a_missing_one_and_the_page_says_so(grade):
    tests = TESTS.replace("0.5)", "0.0)").replace("2.5", "2")
    failed = grade({"mlp.py": CODE + tests}, parts=["tests"]).failed
    assert [outcome.message.id for outcome in failed.values()] == ["own-tests.layer-bias"]


def test_the_checks_of_input_in_a_graded_class_are_no_tests(grade):
    code = CODE.replace("        signal = X.T", "        assert X.ndim == 2\n        signal = X.T")
    assert "own_tests_found" in grade({"mlp.py": code + DEMO}, parts=["tests"]).failed


def test_a_test_that_ends_its_process_costs_only_itself(grade):
    fatal = "import os\ndef test_a():\n    assert os._exit(1)\n"
    graded = grade({"mlp.py": CODE + fatal + TESTS}, parts=["tests"])
    assert not graded.failed
    shown = [note.message for outcome in graded.result.outcomes for note in outcome.exhibits]
    assert [each.args["test"][:6] for each in shown if each.id == "loading.test-fails"] == [
        "test_a"
    ]


def test_the_model_hand_in_catches_every_fault(grade, mlp):
    files = {path: text for path, text in read_folder(mlp.reference).items() if ".py" in path}
    graded = grade(files, parts=["tests"])
    assert not graded.failed
    shown = [note.message for outcome in graded.result.outcomes for note in outcome.exhibits]
    catchers = [each.args["test"] for each in shown if each.id == "own-tests.caught"]
    assert len(catchers) == len(ALL) and all("test_forward.py" in test for test in catchers)


def test_a_demonstration_that_only_prints_is_not_listed_and_not_run(grade):
    demo = "def test_xor():\n    while True:\n        print(batir().predict(X))\ntest_xor()\n"
    graded = grade({"mlp.py": CODE + BUILD + demo + TESTS}, parts=["tests"])
    (listing,) = next(o for o in graded.result.outcomes if o.check == "own_tests_found").exhibits
    assert [label.split()[0] for label in listing.message.args["tests"]] == [
        "test_couche",
        "test_reseau",
    ]
    assert not graded.failed


def test_what_the_checks_left_in_a_class_does_not_reach_the_tests(grade):
    code = CODE.replace("self.couches = []", "self.couches = []\n        BUILT.append(self)")
    tests = TESTS.replace("    X = np.arange", "    assert len(BUILT) < 9\n    X = np.arange")
    assert not grade({"mlp.py": f"BUILT = []\n{code}{tests}"}, parts=EVERY_CODE_PART).failed


def test_what_the_checks_left_in_a_library_does_not_fail_a_test(grade):
    code = CODE.replace(
        "        gradient = (", '        np.seterr(divide="raise")\n        gradient = ('
    )
    tests = TESTS.replace("    assert sortie.shape", "    sortie / 0\n    assert sortie.shape")
    assert "seterr" in code and "/ 0" in tests
    assert not grade({"mlp.py": code + tests}, parts=EVERY_CODE_PART).failed


def outcome_of(grade, code):
    """The faults that are caught, and the kinds of doubt."""
    graded = grade({"mlp.py": CODE, "test_a.py": IMPORT + code}, parts=["tests"])
    found = {name for name in ALL if graded.credits[f"catches_{name}"]}
    return found, [review.message.id for review in graded.result.findings.reviews]


def test_a_test_that_is_switched_off_catches_nothing(grade):
    for mark in ("pytest.mark.skip(reason='à finir')", "unittest.skip('à finir')"):
        code = "import pytest, unittest\n" + TESTS.replace("def test_r", f"@{mark}\ndef test_r")
        assert outcome_of(grade, code) == ({"layer_shape", "no_bias", "no_activation"}, [])


def test_a_verdict_that_goes_where_we_cannot_follow_is_a_doubt(grade):
    in_a_list = "ECHECS = []\n" + told("if not ({}):\n    ECHECS.append(1)")
    in_a_table = "bilan = {}\n" + told("bilan[len(bilan)] = {}", SCRIPT)
    in_an_object = "class Bilan:\n" + textwrap.indent(
        told("self.vus[len(self.vus)] = {}").replace("test_", "voir_").replace("():", "(self):"),
        " ",
    )
    for code in (in_a_list, in_a_table, in_an_object):
        found, doubts = outcome_of(grade, code)
        assert found < ALL and doubts == ["loading.test-unheard"]


def test_a_quiet_test_that_speaks_of_some_fault_is_no_doubt(grade):
    quiet = (
        "def test_{}():\n    if CoucheNeurones(2, 3).forward(np.ones((2, 4))).shape != (3, 4):\n"
    )
    twice = "".join(quiet.format(n) + "        print('mauvais')\n" for n in (1, 2))
    assert outcome_of(grade, twice) == ({"layer_shape"}, [])


@pytest.mark.parametrize("style", IDLE)
def test_tests_that_check_nothing_raise_no_doubt(grade, style):
    is_upside_down = style == "prints-failure"  # its words do change with the faults
    assert bool(outcome_of(grade, IDLE[style])[1]) == is_upside_down


def test_a_test_that_prints_a_failure_whatever_the_code_does_raises_no_doubt(grade):
    code = "print('OK' if np.allclose(batir().forward(X), 7) else 'ÉCHEC')"
    assert outcome_of(grade, BUILD + code) == (set(), [])


def test_why_a_test_does_not_count_is_told_beside_a_point_that_it_cost(grade):
    tests = TESTS.replace("assert np.allclose(reseau", "assert not np.allclose(reseau")
    outcomes = grade({"mlp.py": CODE + tests}, parts=["tests"]).result.outcomes
    told_in = [o.check for o in outcomes for note in o.exhibits if note.ok is False]
    assert told_in == ["catches_network_shape"]


def test_another_model_that_compares_for_its_own_ends_is_no_doubt(grade):
    model = "class Simple:\n    def fit(self):\n        return np.allclose(self.predict(), 0)\n"
    assert outcome_of(grade, model) == (set(), [])


def test_a_spy_on_the_last_layer_sees_that_it_is_left_out(grade):
    spying = """
from unittest.mock import patch

def test_a():
    reseau = PerceptronMultiCouches([2, 3, 1])
    with patch.object(reseau.couches[-1], "forward", wraps=reseau.couches[-1].forward) as espion:
        reseau.forward(np.ones((4, 2)))
    espion.assert_called_once()
"""
    assert outcome_of(grade, spying) == ({"layer_left_out"}, [])


def test_comparing_what_forward_gives_is_a_test_under_any_name(grade):
    code = "def essai():\n    print('oui' if len(batir().forward(X)) == 4 else 'non')\nessai()\n"
    assert outcome_of(grade, BUILD + code) == ({"network_shape"}, [])


def test_a_demonstration_that_compares_after_training_is_still_no_test(grade):
    code = "r = batir()\nr.fit(X, np.ones((4, 1)), epochs=10**9)\n"
    code += "print('oui' if r.forward(X).round().sum() == 4 else 'non')\n"
    assert outcome_of(grade, BUILD + code) == (set(), [])
