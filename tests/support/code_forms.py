"""One student's work on the MLP lab, and the many ways in which its code can be handed in."""

import json
import re
from dataclasses import dataclass, replace

ACTIVATION = """
class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.name = name

    def apply(self, z):
        if self.name == "relu":
            return np.maximum(z, 0)
        return np.tanh(z) if self.name == "tanh" else 1 / (1 + np.exp(-z))

    def derivative(self, z):
        a = self.apply(z)
        if self.name == "relu":
            return (z > 0) * 1.0
        return 1 - a**2 if self.name == "tanh" else a * (1 - a)
"""

LAYER = '''
class CoucheNeurones:
    """Une couche entièrement connectée."""

    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.learning_rate = learning_rate
        borne = np.sqrt(6 / (n_input + n_neurons))
        self.weights = np.random.uniform(-borne, borne, (n_neurons, n_input))
        self.bias = np.zeros((n_neurons, 1))
        self.last_input = self.last_z = self.last_activation = None
        from activation_functions import ActivationFunction
        self.f = ActivationFunction(activation)

    def forward(self, X):
        self.last_input = X
        self.last_z = self.weights @ X + self.bias
        self.last_activation = self.f.apply(self.last_z)
        return self.last_activation

    def backward(self, gradient):
        delta = gradient * self.f.derivative(self.last_z)
        vers_avant = self.weights.T @ delta
        self.weights = self.weights - self.learning_rate * (delta @ self.last_input.T)
        self.bias = self.bias - self.learning_rate * delta.sum(axis=1, keepdims=True)
        return vers_avant
'''

NETWORK = """
class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.history = {"loss": [], "accuracy": [], "val_loss": [], "val_accuracy": []}
        self.couches = []
        for i in range(1, len(architecture)):
            nom = activation if i + 1 < len(architecture) else "sigmoid"
            tailles = architecture[i - 1], architecture[i]
            self.couches.append(CoucheNeurones(*tailles, nom, learning_rate))

    def forward(self, X):
        signal = X.T
        for couche in self.couches:
            signal = couche.forward(signal)
        return signal.T

    def backward(self, X, y_true, y_pred):
        gradient = (y_pred - y_true).T
        for couche in self.couches[::-1]:
            gradient = couche.backward(gradient)

    def compute_loss(self, y_true, y_pred):
        return np.mean((y_true - y_pred) ** 2)

    def compute_accuracy(self, y_true, y_pred):
        return np.mean((y_pred > 0.5) == y_true)

    def predict(self, X):
        return self.forward(X)

    def train_epoch(self, X, y):
        sortie = self.forward(X)
        self.backward(X, y, sortie)
        return self.compute_loss(y, sortie), sortie

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for _ in range(epochs):
            perte, sortie = self.train_epoch(X, y)
            self.history["loss"].append(perte)
            self.history["accuracy"].append(self.compute_accuracy(y, sortie))
            if X_val is not None:
                self.history["val_loss"].append(self.compute_loss(y_val, self.predict(X_val)))
                juste = self.compute_accuracy(y_val, self.predict(X_val))
                self.history["val_accuracy"].append(juste)
"""

TESTS = """
def test_couche():
    couche = CoucheNeurones(2, 3, "tanh")
    couche.weights, couche.bias = np.ones((3, 2)), np.full((3, 1), 0.5)
    sortie = couche.forward(np.ones((2, 4)))
    assert sortie.shape == (3, 4)
    assert np.allclose(sortie, np.tanh(2.5))


def test_reseau():
    reseau = PerceptronMultiCouches([2, 3, 1])
    X = np.arange(8.0).reshape(4, 2)
    attendu = reseau.couches[1].forward(reseau.couches[0].forward(X.T))
    assert reseau.forward(X).shape == (4, 1)
    assert np.allclose(reseau.forward(X).ravel(), attendu.ravel())
"""

DEMO = """
import matplotlib.pyplot as plt

X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
y = np.array([[0], [1], [1], [0]])
for architecture in ([2, 2, 1], [2, 4, 1]):
    reseau = PerceptronMultiCouches(architecture, learning_rate=0.5)
    reseau.fit(X, y, epochs=30_000_000)
    plt.plot(reseau.history["loss"])
plt.savefig("figures/absent/xor.png")
plt.show()
input("Entrée pour continuer")
raise SystemExit
"""

EARLIER_LAB = """import numpy as np


class PerceptronSimple:
    def __init__(self, learning_rate=0.1):
        self.learning_rate = learning_rate

    def fit(self, X, y, max_epochs=100):
        self.weights, self.bias = np.zeros(X.shape[1]), 0.0
        for _ in range(max_epochs):
            for x, label in zip(X, y):
                erreur = label - self.predict(x)
                self.weights += self.learning_rate * erreur * x
                self.bias += self.learning_rate * erreur

    def predict(self, X):
        return np.sign(X @ self.weights + self.bias)


while True:
    PerceptronSimple().fit(np.eye(2), [1, -1])
"""

NUMPY = "import numpy as np\n"
HEAVY = "import seaborn as sns, pandas\nfrom sklearn.datasets import load_iris\nimport absent\n"
INNER_IMPORT = "        from activation_functions import ActivationFunction\n"


def body_replaced(source, method, body):
    pattern = rf"(    def {method}\(.*\n)(?:        .*\n)+"
    changed, count = re.subn(pattern, lambda m: m[1] + body + "\n", source)
    assert count == 1
    return changed


@dataclass(frozen=True)
class Work:
    activation: str = ACTIVATION
    layer: str = LAYER
    network: str = NETWORK
    tests: str = TESTS

    def edit(self, *pairs):
        """Replace text wherever it occurs. Each must occur."""
        pieces = dict(vars(self))
        for old, new in pairs:
            assert any(old in text for text in pieces.values()), old
            pieces = {name: text.replace(old, new) for name, text in pieces.items()}
        return Work(**pieces)

    def blank(self):
        """With placeholders of the kinds that a lab sheet leaves."""
        forward = "        self.last_input = X\n        self.last_z = 0\n        return self.last_z"
        backward = "        g = 0\n        self.weights -= self.learning_rate * g\n        return g"
        layer = body_replaced(body_replaced(self.layer, "forward", forward), "backward", backward)
        network = body_replaced(self.network, "forward", "        s = X.T\n        return s.T")
        network = body_replaced(network, "backward", '        """À compléter."""')
        network = body_replaced(network, "compute_loss", "        return 0")
        return replace(self, layer=layer, network=network, tests="")


SLIPS = {
    "bias-missing": ("self.weights @ X + self.bias", "self.weights @ X"),
    "gradient-sign": ("(y_pred - y_true).T", "(y_true - y_pred).T"),
    "derivative-missing": (" * self.f.derivative(self.last_z)", ""),
    "loss-summed": ("np.mean((y_true - y_pred) ** 2)", "np.sum((y_true - y_pred) ** 2)"),
}


def notebook(*cells, **extra):
    """A cell is its source, or a whole dict."""
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    made = [
        cell if isinstance(cell, dict) else blank | {"id": "same", "source": cell.splitlines(True)}
        for cell in cells
    ]
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": made} | extra
    return json.dumps(content, ensure_ascii=False)


def _split(folder, import_of, names=("couche", "mlp")):
    """The layer, the network and the tests in three files."""

    def layout(work, head, tail):
        layer = import_of(names[0], "CoucheNeurones")
        network = import_of(names[1], "PerceptronMultiCouches")
        return {
            f"{folder}{names[0]}.py": head + work.layer,
            f"{folder}{names[1]}.py": head + layer + work.network + tail,
            f"{folder}test_forward.py": NUMPY + layer + network + work.tests,
        }

    return layout


def _one_file(name):
    return lambda work, head, tail: {name: head + work.layer + work.network + work.tests + tail}


def _notebook(work, head, tail):
    draft = work.layer.replace("return vers_avant", "return gradient * 2")
    cells = ["%matplotlib inline\n!pip install numpy\n" + head, draft, "1 / 0"]
    cells += [{"cell_type": "markdown", "source": "class CoucheNeurones: é"}, work.layer]
    return {"TP 2.ipynb": notebook(*cells, "%%time\n" + work.network, work.tests, tail)}


LAYOUTS = {
    "three-files": _split("", lambda module, name: f"from {module} import {name}\n"),
    "one-file": _one_file("TP2 Zoé (1).py"),
    "deep": _one_file("a/b/c d/exo 2.2.py"),
    "src": _split("src/", lambda module, name: f"from src.{module} import {name}\n"),
    "relative": _split("pkg/", lambda module, name: f"from .{module} import {name}\n"),
    "dot-py": _split("", lambda module, name: f"from {module}.py import {name}\n"),
    "star": _split("", lambda module, _: f"from {module} import *\n", ("layer", "code")),
    "wrong-case": _split("", lambda module, name: f"from {module.title()} import {name}\n"),
    "sys-path": _split(
        "lib/",
        lambda module, name: (
            f"import sys\nsys.path.append('C:/Users/zoe/tp')\nfrom {module} import {name}\n"
        ),
    ),
    "notebook": _notebook,
}
ACTIVATIONS = ("file", "inline", "elsewhere", "absent", "twice")
METHOD_NAMES = (
    ("apply", "derivative"),
    ("activate", "grad"),
    ("forward", "derivee"),
    ("__call__", "gradient"),
)
EXTRAS = (
    "demo",
    "earlier-lab",
    "heavy-imports",
    "starter-copy",
    "old-version",
    "todo",
    "syntax-error",
    "forgotten-import",
)
ENCODINGS = {
    "utf-8": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace("\n    ", "\n\t").replace("\t    ", "\t\t").encode(),
    "mixed-tabs": lambda text: text.replace("\n        return", "\n\t\treturn").encode(),
}


def handed_in(
    work=Work(),
    layout="three-files",
    activation="file",
    methods=METHOD_NAMES[0],
    extras=(),
    encoding="utf-8",
):
    """The files, path → bytes. Only `forgotten-import` should change the grade."""
    work = work.edit(("apply(", methods[0] + "("), ("derivative(", methods[1] + "("))
    head = "" if "forgotten-import" in extras else NUMPY
    head += HEAVY * ("heavy-imports" in extras)
    tail = "\nif resultat = (1, 2:\n    print 'fini'\n" * ("syntax-error" in extras)
    tail += DEMO * ("demo" in extras)
    if "todo" in extras:
        work = work.edit(("X):\n", "X):\n        # TODO: implémenter\n"))
    files, whole = {}, work
    if activation in ("file", "twice"):
        files["activation_functions.py"] = NUMPY + work.activation
    if activation == "elsewhere":
        files["tp1/fonctions.py"] = NUMPY + work.activation
    if activation == "inline":
        work = replace(work, layer=work.activation + work.layer)
    if activation == "twice":
        work = replace(work, layer=work.activation.replace("1 / (1", "2 / (1") + work.layer)
    files |= LAYOUTS[layout](work, head, tail)
    if "earlier-lab" in extras:
        files["tp1/perceptron.py"] = EARLIER_LAB
    if "starter-copy" in extras:
        files["enonce/perceptron_multicouches.py"] = NUMPY + Work().blank().layer
        files["enonce/perceptron_multicouches.py"] += Work().blank().network
    if "old-version" in extras:
        files["mlp_old.py"] = NUMPY + whole.layer.replace("weights.T", "weights") + whole.network
    return {path: ENCODINGS[encoding](text) for path, text in files.items()}


RENAMED = (
    ("CoucheNeurones", "Dense"),
    ("PerceptronMultiCouches", "Reseau"),
    ("forward", "propager"),
    ("backward", "corriger"),
    ("weights", "W"),
    ("bias", "b"),
    ("couches", "layers"),
    ("last_input", "entree"),
    ("last_z", "z"),
    ("last_activation", "a"),
    ("history", "journal"),
    ("compute_loss", "cout"),
    ("compute_accuracy", "taux_de_reussite"),
    ("train_epoch", "une_passe"),
    ("def fit", "def entrainer"),
    ("predict", "estimer"),
    ("learning_rate", "lr"),
    ("epochs", "n_iter"),
)
COLUMNS = (
    ("signal = X.T", "signal = X"),
    ("return signal.T", "return signal"),
    ("(y_pred - y_true).T", "y_pred - y_true"),
    ("reshape(4, 2)", "reshape(2, 4)"),
    ("forward(X.T)", "forward(X)"),
    ("shape == (4, 1)", "shape == (1, 4)"),
)
INTERFACES = {
    "classes": RENAMED[:2],
    "spelling": (("PerceptronMultiCouches", "PerceptronMulticouche"),),
    "methods": RENAMED[2:4],
    "attributes": RENAMED[4:11],
    "everything": RENAMED,
    "columns": COLUMNS,
    "renamed-columns": (*COLUMNS, *RENAMED),
    "swapped-sizes": (
        ("self, n_input, n_neurons", "self, n_neurons, n_input"),
        ("(*tailles,", "(*tailles[::-1],"),
        ("CoucheNeurones(2, 3", "CoucheNeurones(3, 2"),
    ),
    "swapped-options": (
        ('learning_rate=0.01, activation="sigmoid"', 'activation="sigmoid", learning_rate=0.01'),
    ),
    "swapped-targets": (
        ("X, y_true, y_pred)", "y_pred, y_true)"),
        ("self.backward(X, y, sortie)", "self.backward(sortie, y)"),
    ),
    "rows": (
        ("(n_neurons, n_input))", "(n_neurons, n_input)).T"),
        ("np.zeros((n_neurons, 1))", "np.zeros(n_neurons)"),
        ("self.weights @ X", "X @ self.weights"),
        ("self.weights.T @ delta", "delta @ self.weights.T"),
        ("delta @ self.last_input.T", "self.last_input.T @ delta"),
        ("axis=1, keepdims=True", "axis=0"),
        *COLUMNS[:3],
        ("np.ones((3, 2)), np.full((3, 1), 0.5)", "np.ones((2, 3)), np.full(3, 0.5)"),
        ("np.ones((2, 4))", "np.ones((4, 2))"),
        ("shape == (3, 4)", "shape == (4, 3)"),
        ("forward(X.T)", "forward(X)"),
    ),
}
"""Edits that give the same work another interface."""
