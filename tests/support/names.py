"""Assignments with a course's names."""

import re

from grader.assignment import load_assignment
from grader.support.paths import bundled
from tests.support.assignments import write_files

DOCS = bundled("assignments").parent / "docs/assignment-toml.md"
ENGLISH = re.search(r"(?s)## `\[names\]`.*?```toml\n(.*?)```", DOCS.read_text("utf-8"))[1]
"""The very text of the docs."""
OLD_NAMES = re.compile(
    r"CoucheNeurones|PerceptronMultiCouches|perceptron_multicouches|couche\.py|from couche"
    r"|learning_rate|\.(weights|bias|couches)\b|`(weights|bias|couches|epochs)`"
)
"""What that table renames, where it is code and not a word."""

TANGLED = """
extends = "mlp"
[names]
CoucheNeurones = "Layer"  # the adapter has classes of these two names
PerceptronMultiCouches = "Network"
ActivationFunction = "Activation"
apply = "__call__"
activation_functions = "activations"
Layer.weights = "bias"
Layer.bias = "weights"
Layer.forward = "propagate"
Layer.n_neurons = "size"  # a keyword of numpy's
Layer.last_input = "T"  # an attribute of arrays
Layer.last_z = "z"  # a variable of that method
Network.forward = "predict"
Network.predict = "forward"
Network.fit = "train"
Network.train_epoch = "fit"
Network.learning_rate = "eta"
history = "log"
epochs = "epoch"  # a variable of that method
activation = "kind"
"""


def lab(folder, settings, files=None):
    return load_assignment(write_files(folder, {"assignment.toml": settings, **(files or {})}))


def in_english(files):
    """What a student of that course would have typed. It owes nothing to the code under test."""
    changes = {
        r"\bCoucheNeurones\b": "Dense",
        r"\bPerceptronMultiCouches\b": "MLP",
        r"\bcouches\b": "layers",
        r"\blearning_rate\b": "lr",
        r"\bepochs\b": "n_epochs",
        r"(\.|def )weights\b": r"\1W",
        r"(\.|def )bias\b": r"\1b",
    }
    renamed = {}
    for name, content in files.items():
        if name.endswith(".py"):
            text = content.decode()
            for old, new in changes.items():
                text = re.sub(old, new, text)
            content = text.encode()
        renamed[name] = content
    return renamed
