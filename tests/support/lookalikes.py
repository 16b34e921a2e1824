"""Hand-ins for measuring similarity: independent ones, and copies in disguise."""

import ast
import builtins
import random
import re

from grader.assignment import read_folder
from grader.support.paths import bundled

# A skeleton with gaps, and the usual ways to fill each, the most usual first.
SKELETON = '''
import numpy as np

class Activation:
    def __init__(self, name):
        self.name = name.lower()

    def apply(self, z):
        if self.name == "sigmoid":
            return $sigmoid
        elif self.name == "tanh":
            return $tanh
        elif self.name == "relu":
            return $relu
        raise ValueError("unknown activation: " + self.name)

    def derivative(self, z):
        if self.name == "sigmoid":
            $sigmoid_slope
        elif self.name == "tanh":
            return $tanh_slope
        elif self.name == "relu":
            return $relu_slope
        raise ValueError("unknown activation: " + self.name)

class Layer:
    def __init__(self, inputs, units, activation="sigmoid", rate=0.01):
        """One row of weights for each unit."""
        self.rate, self.f = rate, Activation(activation)
        bound = (6 / (inputs + units)) ** 0.5
        self.weights = np.random.uniform(-bound, bound, size=(units, inputs))
        self.bias = np.zeros(shape=(units, 1))

    def forward(self, X):
        self.x = X
        self.z = $z
        self.a = self.f.apply(self.z)
        return self.a

    def backward(self, upstream):
        $delta
        dw = $dw
        db = $db
        dx = $dx
        self.weights -= self.rate * dw
        self.bias -= self.rate * db
        return dx

class Network:
    def __init__(self, sizes, rate=0.01, activation="sigmoid"):
        kinds = [activation] * (len(sizes) - 2) + ["sigmoid"]
        self.layers = [Layer(a, b, kind, rate) for a, b, kind in zip(sizes, sizes[1:], kinds)]
        self.curve = []

    def forward(self, X):
        out = X.T
        $chain
        return out.T

    def backward(self, y, guess):
        grad = $error
        $back

    def loss(self, y, guess):
        return $loss

    def fit(self, X, y, epochs=100):
        for _ in range(epochs):
            guess = self.forward(X)
            self.curve.append(self.loss(y, guess))
            self.backward(y, guess)
'''
GAPS = {
    "sigmoid": ["1 / (1 + np.exp(-z))", "1.0 / (1.0 + np.exp(-z))", "0.5 * (1 + np.tanh(z / 2))"],
    "tanh": ["np.tanh(z)", "(np.exp(z) - np.exp(-z)) / (np.exp(z) + np.exp(-z))"],
    "relu": ["np.maximum(0, z)", "np.where(z > 0, z, 0)", "np.maximum(z, 0)", "z * (z > 0)"],
    "sigmoid_slope": [
        "s = self.apply(z); return s * (1 - s)",
        "s = 1 / (1 + np.exp(-z)); return s * (1 - s)",
        "return self.apply(z) * (1 - self.apply(z))",
        "return np.exp(-z) / (1 + np.exp(-z)) ** 2",
    ],
    "tanh_slope": ["1 - np.tanh(z) ** 2", "1 - self.apply(z) ** 2", "1 / np.cosh(z) ** 2"],
    "relu_slope": ["np.where(z > 0, 1, 0)", "(z > 0).astype(float)", "1.0 * (z > 0)"],
    "z": [
        "np.dot(self.weights, X) + self.bias",
        "self.weights @ X + self.bias",
        "self.weights.dot(self.x) + self.bias",
    ],
    "delta": [
        "delta = upstream * self.f.derivative(self.z)",
        "slope = self.f.derivative(self.z); delta = upstream * slope",
        "delta = self.f.derivative(self.z) * upstream",
    ],
    "dw": [
        "np.dot(delta, self.x.T)",
        "np.dot(delta, self.x.T) / self.x.shape[1]",
        "delta @ self.x.T",
        "(delta @ self.x.T) / delta.shape[1]",
    ],
    "db": [
        "np.sum(delta, axis=1, keepdims=True)",
        "np.mean(delta, axis=1, keepdims=True)",
        "delta.sum(axis=1, keepdims=True)",
    ],
    "dx": ["np.dot(self.weights.T, delta)", "self.weights.T @ delta", "self.weights.T.dot(delta)"],
    "chain": [
        "for layer in self.layers: out = layer.forward(out)",
        "for i in range(len(self.layers)): out = self.layers[i].forward(out)",
    ],
    "error": ["(guess - y).T", "guess.T - y.T", "2 * (guess - y).T / y.shape[0]"],
    "back": [
        "for layer in reversed(self.layers): grad = layer.backward(grad)",
        "for layer in self.layers[::-1]: grad = layer.backward(grad)",
        "for i in range(len(self.layers) - 1, -1, -1): grad = self.layers[i].backward(grad)",
    ],
    "loss": [
        "np.mean((y - guess) ** 2)",
        "np.mean(np.square(y - guess))",
        "((guess - y) ** 2).mean()",
    ],
}


def variants():
    """The right solutions of the lab, as name → file → source."""
    folders = sorted(path for path in (bundled("assignments") / "mlp/variants").iterdir())
    return {
        folder.name: {n: c.decode() for n, c in read_folder(folder).items() if n.endswith(".py")}
        for folder in folders
        if folder.is_dir()
    }


def filled_skeleton(seed):
    """The skeleton as one student would fill it in, alone."""
    rng = random.Random(seed)

    def fill(gap):
        ways = GAPS[gap[1]]
        return rng.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])[0]

    return re.sub(r"\$(\w+)", fill, SKELETON)


def disguised(files, seed=0, noise=0.0):
    """One file, with other names, strings, order and layout, and no comments.

    `noise` is the chance of a useless statement after each real one.
    """
    rng = random.Random(seed)
    tree = ast.parse("\n".join(files.values()))
    nodes = list(ast.walk(tree))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    own |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    for node in nodes:
        for field in ("id", "arg", "name", "attr"):
            name = getattr(node, field, None)
            if name and not hasattr(builtins, name) and (field != "attr" or name in own):
                setattr(node, field, f"my_{name[::-1]}")
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = node.value.upper()
        if isinstance(node, ast.Module | ast.ClassDef):
            rng.shuffle(node.body)
        elif isinstance(node, ast.FunctionDef):
            for place in reversed(range(len(node.body))):
                if rng.random() < noise:
                    node.body.insert(place, ast.parse(f"unused = {rng.randrange(99)}").body[0])
    return {"mine.py": ast.unparse(tree)}


def essay(seed, words=800):
    """Made-up words, a few frequent and most rare, in sentences of twenty."""
    rng = random.Random(seed)
    ranks = (int(3000 ** rng.random()) for _ in range(words))
    spelt = ("m" + "".join("aeioubcdfg"[int(digit)] for digit in str(rank)) for rank in ranks)
    return "".join(word + (" " if place % 20 else ".\n") for place, word in enumerate(spelt, 1))
