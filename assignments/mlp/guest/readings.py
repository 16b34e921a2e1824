"""Recognises a layer and a network that work, but not under the sheet's names or conventions.

A class is tried on shapes that are all different, so that at most one reading of it can work. A
mistake makes none work, or still accepts the sheet's input: either way it is left as it is.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from arguments import SHEET, Arguments, plain
from building import listed
from holdings import at, attributes_of, paths_in
from interface import Habits, attempt, knows, takes_weights
from layouts import Layout, acting_kinds, layout_of
from views import KEPT, PARAMETERS, Layer, Network, View

Turn = tuple[str, ...]
"""The members whose arrays are transposed."""

INPUTS, NEURONS, OUTPUTS, SAMPLES = 3, 4, 2, 5
SIZES = [INPUTS, NEURONS, OUTPUTS]
X = np.linspace(-1, 1, SAMPLES * INPUTS).reshape(SAMPLES, INPUTS)
Y = (np.arange(SAMPLES * OUTPUTS).reshape(SAMPLES, OUTPUTS) % 3 == 0) * 1.0

NEVER_TRIED = re.compile(r"^_|plot|show|draw|save|load|print|affich|trace|visual|sauv|charg|reset")
# Only to choose among methods that all behave as the missing one should.
HINTS = {
    "forward": r"forward|avant|propag",
    "backward": r"back|retro|arriere",
    "predict": r"predi",
    "train_epoch": r"epo|step|etape",
    "fit": r"fit|train|entrain|appr",
    "compute_loss": r"loss|perte|cou?s?t|mse|err",
    "compute_accuracy": r"acc|preci|exact|score",
    "weights": r"^_*(w|weights?|poids)$",
    "bias": r"^_*(b|bias(es)?|biais)$",
}
KEPT_HINTS = {
    "last_input": r"(^|_)(x|inputs?|entrees?)($|_)",
    "last_z": r"(^|_)z($|_)",
    "last_activation": r"(^|_)(a|activations?|out(put)?s?|sorties?)($|_)",
}
ACTIVATIONS = {
    "sigmoid": "Sigmoid SIGMOID sigmoide sigmoïde Sigmoide Sigmoïde logistic",
    "tanh": "Tanh TanH TANH",
    "relu": "ReLU Relu RELU ReLu",
}


def has_shape(value: Any, *shape: int) -> bool:
    """Whether it is an array of this shape, or lists that make one."""
    return isinstance(value, np.ndarray | list) and attempt(np.shape, value) == shape


def only(names: list[str], hint: str = "$^") -> str | None:
    hinted = [name for name in names if re.search(hint, plain(name))] or names
    return hinted[0] if len(hinted) == 1 else None


def _is_named_like(ours: str, taken: dict[str, str], name: str, value: Any) -> bool:
    """Whether an attribute that is still empty has a name for this kept value."""
    is_empty = value is None or np.size(value) == 0
    return (
        is_empty and name not in taken.values() and bool(re.search(KEPT_HINTS[ours], plain(name)))
    )


def _could_be_layer(cls: type) -> bool:
    """Whether it is a class of the student's that is built from two sizes."""
    arguments = attempt(Arguments, cls, "layer") if cls.__module__.startswith("student") else None
    return bool(arguments and arguments.fits)


class ClassReading:
    """What one of the student's classes stands for, found member by member."""

    view: type[View]
    sizes: tuple[int | list[int], ...]
    essential: tuple[str, ...]

    def __init__(self, cls: type, habits: Habits | None = None) -> None:
        self.cls = cls
        self.kind = self.view.kind
        self.habits: Habits = {"transposed": [], **(habits or {})}
        self.names: dict[str, str] = {}
        self.places: dict[str, str] = {}
        """Members that are no attribute of theirs, each with the one in which it was found."""
        self.methods = [key.partition(".")[2] for key in SHEET if key.startswith(self.kind + ".")]

    def new(self, turn: Turn = (), **names: str) -> View:
        habits = self.habits | {"transposed": [*self.habits["transposed"], *turn]}
        made = self.view.build(self.cls, habits, *self.sizes, learning_rate=0.5)
        vars(made)["names"] = self.names | names
        return made

    def find(
        self, ours: str, behaves: Callable[[View], object], turns: Sequence[Turn] = ((),)
    ) -> bool:
        """Settle which method plays the part of `ours`, and whether its arrays are transposed."""
        others = self._others(ours)
        # Under the sheet's names, a missing `predict` is missing work and not another name.
        spare = ["__call__", self.names.get("forward", "__call__")][ours == "predict"]
        for names in [[ours]] if hasattr(self.cls, ours) else [others, [spare]]:
            for turn in turns:
                working = [n for n in names if attempt(behaves, self.new(turn, **{ours: n}))]
                if name := only(working, HINTS[ours]) or only(self._by_calls(ours, working)):
                    self.names |= {ours: name} if name != ours else {}
                    self.habits["transposed"] += turn
                    return True
        return False

    def guess(self, *methods: str) -> None:
        """Go by their names for methods that a mistake keeps from behaving as they should."""
        for ours in methods:
            if not hasattr(self.cls, self.names.get(ours, ours)):
                hinted = [
                    name for name in self._others(ours) if re.search(HINTS[ours], plain(name))
                ]
                self.names |= {ours: hinted[0]} if len(hinted) == 1 else {}

    def _others(self, ours: str) -> list[str]:
        """The methods that take the arguments of `ours`, and play no other part."""
        return [
            name
            for name in dir(self.cls)
            if name not in (*self.methods, *self.names.values())
            and not NEVER_TRIED.search(plain(name))
            and inspect.isfunction(getattr(self.cls, name))
            and self._takes(name, ours)
        ]

    def _by_calls(self, ours: str, names: list[str]) -> list[str]:
        """A network's `forward` is what `predict` calls. Else a method outranks its helpers."""
        called = {n for name in names for n in getattr(self.cls, name).__code__.co_names}
        innermost = (self.kind, ours) == ("network", "forward")
        return [name for name in names if (name in called) == innermost]

    def _takes(self, name: str, ours: str) -> bool:
        method = getattr(self.cls, name)
        arguments, as_fit = (
            Arguments(method, f"{self.kind}.{ours}"),
            Arguments(method, "network.fit"),
        )
        return arguments.fits and ("epochs" in as_fit.names) == (ours == "fit")

    def find_attribute(
        self, ours: str, instance: View, holds: Callable[[str, Any], object]
    ) -> None:
        if not hasattr(instance.inner, ours):
            values = attributes_of(instance.inner)
            fitting = [name for name, value in values.items() if attempt(holds, name, value)]
            if name := only(fitting, HINTS.get(ours, "$^")):
                self.names[ours] = name

    def signatures(self) -> dict[str, Arguments]:
        functions = {self.kind: self.cls} | {
            f"{self.kind}.{ours}": getattr(self.cls, self.names.get(ours, ours), None)
            for ours in self.methods
        }
        found = {key: attempt(Arguments, each, key) for key, each in functions.items()}
        return {key.partition(".")[2]: each for key, each in found.items() if each and each.differs}

    def lacking(self, *attributes: str) -> list[str]:
        inner = self.new().inner
        # Checks can take their steps without `train_epoch`.
        wanted = (*(name for name in self.methods if name != "train_epoch"), *attributes)
        absent = (ours for ours in wanted if not hasattr(inner, self.names.get(ours, ours)))
        return [ours for ours in absent if ours not in self.places]


class LayerReading(ClassReading):
    view, sizes, essential = Layer, (INPUTS, NEURONS), ("weights", "bias")

    @classmethod
    def of(cls, theirs: type) -> ClassReading:
        # With `wakes`, it draws its weights only when it is first used.
        for habits in ({}, {"sizes_swapped": True}, {"wakes": True}):
            reading = cls(theirs, habits)
            if attempt(reading.read):
                return reading
        reading = cls(theirs)
        attempt(reading.guess_all)
        return reading

    def guess_all(self) -> None:
        """Name the members of a layer that has a mistake. Its conventions are left as they are."""
        self.guess("forward", "backward")
        self._find_parameters()
        attempt(self._find_kept)

    def _find_parameters(self) -> None:
        for ours, size in (("weights", INPUTS * NEURONS), ("bias", NEURONS)):
            self.find_attribute(ours, self.new(), partial(self._acts, size))
            if ours not in self.names:  # a mistake may leave it unused

                def has_size(_: str, value: Any, size: int = size) -> bool:
                    return isinstance(value, np.ndarray) and value.size == size

                self.find_attribute(ours, self.new(), has_size)

    def read(self) -> bool:
        def gives_outputs(layer: View) -> bool:
            return has_shape(layer.forward(X.T), NEURONS, SAMPLES)

        if not self.find("forward", gives_outputs, [(), ("forward", "backward", *KEPT)]):
            return False
        self._find_parameters()
        self._find_spellings()
        if attempt(self._has_plain_parameters) or not attempt(self._find_layout):
            layer = self.new()
            if np.size(layer.bias) != NEURONS:
                return False
            self._find_orientation(layer)
        attempt(self._find_kept)
        if not hasattr(self.cls, "backward"):
            self.find("backward", self._propagates)
            self.guess("backward")
        return True

    def _find_orientation(self, layer: View) -> None:
        self.habits["transposed"] += ["weights"] * has_shape(layer.weights, INPUTS, NEURONS)
        self.habits["transposed"] += ["bias"] * has_shape(layer.bias, 1, NEURONS)
        self.habits["flat_bias"] = has_shape(layer.bias, NEURONS)

    def _has_plain_parameters(self) -> bool:
        """Whether it has an array of weights and one of biases, which we can set."""
        layer = self.new()
        arrays = (layer.weights, layer.bias)
        if (
            not all(isinstance(each, np.ndarray) and each.dtype != object for each in arrays)
            or layer.bias.size != NEURONS
        ):
            return False
        before = np.array(layer.forward(X.T))
        layer.bias = layer.bias + 0.5
        # To subtract what is called a bias is a mistake. A threshold is meant to be subtracted.
        is_called_bias = re.search(HINTS["bias"], plain(self.names.get("bias", "bias")))
        return bool(is_called_bias or (layer.forward(X.T) >= before).all()) and takes_weights(layer)

    def _find_layout(self) -> bool:
        """Find by experiment the weights of a layer that stores them in its own way."""
        kinds = acting_kinds(lambda: self.new().inner, self.new().run, X.T)
        layout = layout_of(lambda: self.new().inner, self.new().run, INPUTS, kinds)
        inner = self.new().inner
        if hasattr(inner, "bias") and isinstance(layout, Layout) and layout.bias_sign < 0:
            return False
        self.habits["stored_in"] = kinds
        for ours in PARAMETERS:
            self.names.pop(ours, None)
            if not hasattr(inner, ours):
                self.places[ours] = str(getattr(layout, ours, layout[0])[0].path[0][1])
        return True

    def _acts(self, size: int, name: str, value: Any) -> bool:
        """Whether the output depends on this array: a buffer for its gradient has its shape too."""
        layer = self.new()
        before = np.array(layer.forward(X.T))
        setattr(layer.inner, name, getattr(layer.inner, name) + 1.0)
        return value.size == size and not np.allclose(before, layer.forward(X.T))

    def _find_spellings(self) -> None:
        build = partial(self.view.build, self.cls, self.habits)
        spellings = self.habits["activations"] = {}
        for ours, others in ACTIVATIONS.items():
            known = [name for name in (ours, *others.split()) if knows(build, name)]
            if known and known[0] != ours:
                spellings[ours] = known[0]

    def _find_kept(self) -> None:
        layer = self.new()
        a = attempt(layer.forward, X.T)
        for ours, kept in zip(KEPT, (X.T, layer.weights @ X.T + layer.bias, a), strict=True):

            def holds(_: str, value: Any, kept: np.ndarray = layer.stored(ours, kept)) -> bool:  # noqa: B008
                return value.shape == kept.shape and np.allclose(value, kept, atol=1e-5)

            self.find_attribute(ours, layer, holds)
            if ours not in self.names and a is None:  # it raised before it could keep them
                self.find_attribute(ours, layer, partial(_is_named_like, ours, self.names))

    @staticmethod
    def _propagates(layer: View) -> bool:
        return has_shape(layer.backward(layer.forward(X.T)), INPUTS, SAMPLES)


class NetworkReading(ClassReading):
    view, sizes, essential = Network, (SIZES,), ("couches",)

    @classmethod
    def of(cls, theirs: type) -> ClassReading:
        reading = cls(theirs)
        if attempt(reading.builds_late):
            reading = cls(theirs, {"wakes": True})
        attempt(reading.read)
        attempt(reading.guess, *reading.methods)
        return reading

    def read(self) -> None:
        network = self.new()
        self.find_attribute("couches", network, self._is_layers)
        for ours in ("forward", "predict"):
            # A method that takes the sheet's input keeps to the sheet, whatever it gives back.
            if not hasattr(self.cls, ours) or attempt(getattr(network, ours), X) is None:
                gives = partial(self._gives_outputs, ours)
                self.find(ours, gives, [(), (ours,)])
        columns = bool(self.habits["transposed"])
        for ours in ("fit", "train_epoch", "backward"):
            if columns or not hasattr(self.cls, ours):
                turns = [(ours,), ()] if columns else [()]
                self.find(ours, partial(self._learns, ours), turns)
        if not attempt(self._lists_its_layers):
            attempt(self._find_layer_class)
        for ours, perfect in (("compute_loss", 0), ("compute_accuracy", 1)):
            if not hasattr(self.cls, ours):
                self.find(ours, partial(self._measures, ours, perfect))
            self.habits["transposed"] += [ours] * ("backward" in self.habits["transposed"])

    def builds_late(self) -> bool:
        """Whether it makes its layers only when it is first used."""

        def has_layers(network: Any) -> bool:
            held = (each for path, each in paths_in(network.inner) if path)
            return any(map(_could_be_layer, dict.fromkeys(map(type, held))))

        network = self.new()
        if attempt(lambda: len(network.couches)) or has_layers(network):
            return False
        network.forward(X)
        return has_layers(network)

    def _lists_its_layers(self) -> bool:
        """Whether `couches` has the layers and nothing else, in the order of a pass that works."""
        network: Any = self.new()
        layers = [layer.inner for layer in network.couches]
        if not self._is_layers("", layers):
            return False
        if has_shape(getattr(layers[0], "weights", None), NEURONS, INPUTS):
            return True
        called = [at(network.inner, path) for path in network.paths_to(type(layers[0]).__name__)]
        return called[0] is not layers[-1] or attempt(network.forward, X) is None

    def _find_layer_class(self) -> None:
        """Find the layers of a network that has no list of them."""
        network: Any = self.new()
        for path, each in paths_in(network.inner):
            for cls in filter(_could_be_layer, type(each).__mro__) if path else ():
                if len(network.paths_to(cls.__name__)) == len(SIZES) - 1:
                    self.habits["layer_class"], self.places["couches"] = cls.__name__, path[0][1]
                    return

    @staticmethod
    def _is_layers(_: str, value: Any) -> bool:
        return len(value) == len(SIZES) - 1 and all(map(attributes_of, listed(value)))

    @staticmethod
    def _gives_outputs(ours: str, network: View) -> bool:
        outputs = getattr(network, ours)(X)
        return has_shape(outputs, SAMPLES, OUTPUTS) and bool(np.any(np.mod(outputs, 1)))

    @staticmethod
    def _learns(ours: str, network: View) -> bool:
        if ours == "backward":
            before = np.array(network.forward(X))
            network.backward(X, Y, before.copy())
        else:
            before = np.array(network.forward(X))
            network.forward(X[:1])  # a method that needs a forward pass first is `backward`
            getattr(network, ours)(
                X, Y, **({"epochs": 1, "verbose": False} if ours == "fit" else {})
            )
        return not np.allclose(before, network.forward(X))

    @staticmethod
    def _measures(ours: str, perfect: int, network: View) -> bool:
        right, wrong = (float(getattr(network, ours)(Y, each)) for each in (Y, 1 - Y))
        return abs(right - perfect) < 1e-6 and (wrong > right) != perfect
