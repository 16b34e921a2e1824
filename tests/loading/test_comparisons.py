"""A comparison of what `forward` gives earns its points or goes to staff, in whatever form."""

import textwrap

import pytest

from grader.assignment import read_folder
from grader.loading import find_program, find_tests, unread_comparison
from grader.results import Choice
from tests.support.code_forms import LAYER, NETWORK, NUMPY, notebook

CODE = NUMPY + LAYER + NETWORK
BUILD = (
    NUMPY
    + """from mlp import CoucheNeurones, PerceptronMultiCouches

def batir():
    reseau = PerceptronMultiCouches([2, 3, 1])
    for couche in reseau.couches:
        couche.weights[:], couche.bias[:] = 0, 1
    reseau.couches[1].bias[:] = 2
    return reseau

X, y, A = np.ones((4, 2)), np.ones((4, 1)), 1 / (1 + np.exp(-2))
"""
)
VALUES = {"no_bias", "no_activation", "layer_left_out"}
ERROR = "r = batir()\ne = np.max(np.abs(r.forward(X) - A))\n"
TRAINED = "r = batir()\nr.fit(X, y, epochs=10**9)\n"
TESTER = """
class Testeur:
    def __init__(self{}):
        self.vus = {{}}
    def tester(self):
        self.vus["a"] = np.allclose(batir().forward(X), A)
    def lancer(self):
        {}
        for nom, ok in self.vus.items():
            print(nom, "PASS" if ok else "FAIL")
"""


def in_function(code, name="essai"):
    return f"def {name}():\n{textwrap.indent(code, '    ')}\n{name}()\n"


CREDITED = {
    "an error in a variable": ERROR + "print(f'{e:.2e}', 'OK' if e < 1e-8 else 'PROBLEME')",
    "a verdict in a variable": ERROR + "s = 'bon' if e < 1e-8 else 'mauvais'\nprint(f'{e} {s}')",
    "in a function": in_function(ERROR + "if e > 1e-8:\n    print('zut')"),
    "beside an assert": in_function(ERROR + "assert e is not None\nprint(e < 1e-8)"),
    "rounded values": "s = batir().forward(X)\nprint(round(s[0, 0], 3) == 0.881)",
    "logged": "import logging\nlog = logging.getLogger('tp')\n"
    + in_function(ERROR + "if e < 1e-8:\n    log.info('bon')\nelse:\n    log.error('mauvais')"),
    "kept by a class": TESTER.format("", "self.tester()"),
    "kept in a table": ERROR
    + "t = {'a': e < 1e-8}\nfor k in t:\n    print('oui' if t[k] else 'non')",
}
ASKED = {
    "a wide tolerance": ERROR + "print('bon' if e < 0.1 else 'mauvais')",
    "a tolerance with any name": ERROR + "p = 1e-6\nprint('bon' if e < p else 'mauvais')",
    "a range": "s = batir().forward(X)[0, 0]\nprint(0.88 < s < 0.89)",
    "no operator": "if (batir().forward(X) - A).round(6).sum():\n    print('mauvais')",
    "through predict": ERROR.replace("forward", "predict") + "print(['non', 'oui'][int(e < 1e-8)])",
    "through a loss": "r = batir()\nprint(r.compute_loss(A * y, r.forward(X)) < 1e-9)",
    "through functions": "def sortie():\n    return batir().forward(X)\n"
    + "proche = lambda a, b: ((a - b) ** 2).sum() < 1e-9\nprint(proche(sortie(), A))",
    "through what is kept": "c = batir().couches[0]\nc.forward(X.T)\nprint(c.last_z.sum() > 11)",
    "classes of set weights": "print(((batir().forward(X) > 0.5) == y).all())",
    "written to a file": in_function(ERROR + "print('Test')\nprint(e < 1e-8, file=open('f', 'w'))"),
    "a bare count": in_function(ERROR + "n = 0\nif e < 1e-8:\n    n += 1\nprint('Bons :', n)"),
    "kept beside an assert": "VUS = {}\n"
    + in_function(ERROR + "assert e is not None\nVUS['a'] = e < 1e-8", "test_a"),
    "told by another method": TESTER.format("", "pass") + "t = Testeur()\nt.tester()\nt.lancer()",
    "a class with an argument": TESTER.format(", nom", "self.tester()") + "Testeur('a').lancer()",
    "a count beside a word": in_function(ERROR + "print(e == e)\nprint('Bons :', int(e < 1e-8))"),
    "under another name": "f = batir().forward\ne = abs(f(X) - A).max()\nprint(e < 1e-8)",
    "digits": "print('bon' if round(1000 * batir().forward(X)[0, 0]) > 880 else 'mauvais')",
    "in a model of its own": "class R:\n    def forward(self): return A\n    def voir(self, m):\n"
    + "        print(abs(m.forward(X) - self.forward()).max() < 0.1)\nR().voir(batir())",
    "waits for a key": in_function(ERROR + "input()\nassert e < 1e-8"),
    "run by a decorator": "T = []\n@T.append\ndef test_a():\n"
    + "    assert np.allclose(batir().forward(X), A)\nT[0]()",
    "false is right": ERROR + "print('Écart :', e > 1e-8)",
    "after a training": in_function(TRAINED + ERROR + "assert e < 1e-8"),
    "of trained weights": TRAINED + "e = abs(r.forward(X) - A).max()\nprint(e < 1e-8)",
}
EXPERIMENTS = {
    "only the error": ERROR + "print('Erreur :', e)",
    "accuracy": "s = batir().forward(X)\nprint(np.mean((s > 0.5) == y), np.mean(s.round() == y))",
    "a class in words": "print('chat' if batir().forward(X)[0, 0] > 0.5 else 'chien')",
    "accuracy in a function": "def noter(m, seuil=0.5):\n"
    + "    return np.mean((m.forward(X) >= seuil).astype(int) == y)\n"
    + TRAINED
    + "if noter(r) == 1:\n    print('appris')",
    "marks after training": TRAINED
    + "for p, v in zip(r.forward(X), y):\n    print('✓' if np.round(p) == v else '✗')",
    "the best of several": "meilleur = 1\nfor n in range(3):\n"
    + textwrap.indent(TRAINED, "    ")
    + "    e = np.mean((r.forward(X) - y) ** 2)\n    if e < meilleur:\n        meilleur = e",
    "a loop of its own": "r = batir()\nwhile True:\n    s = r.forward(X)\n    r.backward(X, y, s)\n"
    + "    if np.mean((s - y) ** 2) < 1e-5:\n        break",
    "a figure of a layer": "def tracer(ax, c):\n    ax.plot(c.forward(X.T))\n"
    + "    if ax.get_title() == '':\n        ax.grid()",
    "a name used again": ERROR + "print(e)\ne = 3\nprint('oui' if e == 3 else 'non')",
}


def outcome_of(grade, code, name="essai.py"):
    """The faults that are caught, whether there is a doubt, and the kinds of message."""
    graded = grade({"mlp.py": CODE, name: code}, parts=["tests"])
    caught = {check[8:] for check, won in graded.credits.items() if won and "catches_" in check}
    return caught, bool(graded.reviews), {each.message.id for each in graded.failed.values()}


@pytest.mark.parametrize("form", CREDITED)
def test_a_verdict_that_can_be_read_earns_its_points(grade, form):
    assert outcome_of(grade, BUILD + CREDITED[form])[:2] == (VALUES, False)


def test_a_crash_before_the_verdict_is_not_hidden_by_an_older_value_of_its_variable(grade):
    code = "e = 0\ne = abs(batir().forward(X[:1])[0, 0] - A)\nprint('bon' if e < 1e-8 else 'non')"
    assert outcome_of(grade, BUILD + code)[0] == {*VALUES, "network_shape"}


@pytest.mark.parametrize("form", ASKED)
def test_any_other_comparison_goes_to_staff_and_the_page_denies_nothing(grade, form):
    _, is_doubt, said = outcome_of(grade, BUILD + ASKED[form])
    assert is_doubt and said <= {"own-tests.unsure", "loading.test-unheard"}


@pytest.mark.parametrize("form", EXPERIMENTS)
def test_an_experiment_earns_nothing_and_needs_nobody(grade, form):
    assert outcome_of(grade, BUILD + EXPERIMENTS[form]) == (set(), False, {"own-tests.none"})


def test_a_verdict_counts_at_the_end_of_a_cell_where_jupyter_shows_it(grade):
    check = "np.allclose(batir().forward(X), A)"
    cells = notebook(BUILD, check, "batir().forward(X).shape == (4, 1)", "batir().forward(X)")
    assert outcome_of(grade, cells, "tp.ipynb")[:2] == ({*VALUES, "network_shape"}, False)
    assert outcome_of(grade, notebook(BUILD, f"{check}\nprint('OK')"), "tp.ipynb")[0] == set()
    assert outcome_of(grade, BUILD + check)[0] == set()


def test_the_model_hand_ins_experiments_hold_no_comparison_to_ask_about(mlp):
    program = find_program(read_folder(mlp.reference), mlp, Choice())
    assert unread_comparison(program, find_tests(program)) is None
