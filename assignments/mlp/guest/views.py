"""A student's layer or network, seen through the sheet's interface.

A view only passes arguments on, and moves numbers to and from their places. It computes nothing
for the student.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise, repeat
from types import FrameType
from typing import Any

import numpy as np
from arguments import SHEET, Arguments
from building import listed, wake
from holdings import Path, at, attributes_of, paths_in, put
from interface import LAYER, Habits, attempt, namespace
from layouts import Layout, Mixture, layout_of

KEPT = ("last_input", "last_z", "last_activation")
PARAMETERS = ("weights", "bias")
_LAYOUTS: dict[tuple[Any, ...], Layout | Mixture] = {}


def turned(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(turned, value))
    return value.T if isinstance(value, np.ndarray) else value


class View:
    """`habits` says how the student's class departs from the sheet; `names` maps its members."""

    kind = ""
    inner: Any
    habits: Habits
    rate: float | None
    names: dict[str, str]
    sizes: Sequence[int]
    """A layer's inputs and neurons, or a network's architecture."""
    maker: Any
    """The student's class, if the view was built from it."""

    def __init__(
        self,
        inner: Any,
        habits: Habits,
        rate: float | None = None,
        sizes: Sequence[int] = (),
    ) -> None:
        vars(self).update(inner=inner, habits=habits, rate=rate, names={}, sizes=sizes, maker=None)

    @classmethod
    def build(cls, theirs: type, habits: Habits, *args: Any, **kwargs: Any) -> View:
        arguments = Arguments(theirs, cls.kind)
        given = dict(zip(sum(SHEET[cls.kind], ()), args, strict=False)) | kwargs
        sizes = given.get("architecture") or (given["n_input"], given["n_neurons"])
        if habits.get("sizes_swapped"):
            given |= {"n_input": given["n_neurons"], "n_neurons": given["n_input"]}
        spellings = habits.get("layer", habits).get("activations", {})
        if given.get("activation") in spellings:
            given["activation"] = spellings[given["activation"]]
        positional = [given.pop(name) for name in arguments.by_position]
        inner = arguments.call(theirs, positional, given)
        view = cls(inner, habits, given.get("learning_rate", 0.01), tuple(sizes))
        vars(view)["maker"] = theirs
        if cls.kind == "layer":
            wake(inner, sizes[0])
        if habits.get("wakes") or habits.get("layer", {}).get("wakes"):
            attempt(lambda: view.forward(np.zeros((sizes[0], sizes[0]))))
        return view

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(self.inner, self.names.get(name, name))
        if f"{self.kind}.{name}" not in SHEET:
            return self.shown(name, value)
        arguments = Arguments(value, f"{self.kind}.{name}")
        turn = turned if name in self.habits.get("transposed", ()) else lambda same: same

        def method(*args: Any, **kwargs: Any) -> Any:
            kwargs = {key: turn(each) for key, each in kwargs.items()}
            return turn(arguments.call(value, turn(args), kwargs, self.rate))

        return method

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "learning_rate":
            vars(self)["rate"] = value
        setattr(self.inner, self.names.get(name, name), self.stored(name, value))

    def shown(self, name: str, value: Any) -> Any:
        return turned(value) if name in self.habits.get("transposed", ()) else value

    def stored(self, name: str, value: Any) -> Any:
        return View.shown(self, name, value)


class Layer(View):
    kind = "layer"

    def __getattr__(self, name: str) -> Any:
        if name in PARAMETERS and self.habits.get("stored_in"):
            return self._layout().read(self.inner, name)
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in PARAMETERS:
            super().__setattr__(name, value)
        elif not self.habits.get("stored_in"):
            put(self.inner, self.names.get(name, name), self.stored(name, value))
        else:
            # `forward` may use a copy, which is made anew from the sheet's attribute after a step.
            own = attributes_of(self.inner).get(name)
            if isinstance(own, np.ndarray) and (own.shape, own.dtype.kind) == (value.shape, "f"):
                put(self.inner, name, value.copy())
            self._layout().write(self.inner, name, value)

    def _layout(self) -> Layout | Mixture:
        """Where layers of this class and size store each weight and bias."""
        maker = self.maker or namespace.renamed(LAYER)
        key = (maker, *self.sizes, *self.habits["stored_in"])
        if key not in _LAYOUTS:
            build = partial(self.build, maker, self.habits, *self.sizes, activation="sigmoid")
            kinds = self.habits["stored_in"]
            _LAYOUTS[key] = layout_of(lambda: build().inner, self.run, self.sizes[0], kinds)
        return _LAYOUTS[key]

    def run(self, other: Any, X: np.ndarray) -> Any:
        """The output of another layer of the student's, seen in the same way."""
        view = Layer(other, self.habits)
        vars(view)["names"] = self.names
        return view.forward(X)

    def shown(self, name: str, value: Any) -> Any:
        if name == "bias" and self.habits.get("flat_bias") and np.ndim(value) == 1:
            return value[:, None]
        return super().shown(name, value)

    def stored(self, name: str, value: Any) -> Any:
        if name == "bias" and self.habits.get("flat_bias"):
            return np.ravel(value)
        return super().stored(name, value)


class Network(View):
    kind = "network"

    def __getattr__(self, name: str) -> Any:
        if name == "couches" and self.habits.get("layer_class"):
            if "paths" not in vars(self):
                vars(self)["paths"] = self.paths_to(self.habits["layer_class"])
            return self.shown(name, [at(self.inner, path) for path in self.paths])
        return super().__getattr__(name)

    def paths_to(self, class_name: str) -> list[Path]:
        """Where the network holds objects of this class, in the order of its forward pass."""
        held = {
            id(each): path
            for path, each in paths_in(self.inner)
            if any(cls.__name__ == class_name for cls in type(each).__mro__)
        }
        called: list[int] = []

        def note(frame: FrameType, event: str, _: object) -> None:
            if event == "call" and frame.f_code.co_argcount:
                called.append(id(frame.f_locals.get(frame.f_code.co_varnames[0])))

        profile = sys.getprofile()
        sys.setprofile(note)
        try:
            attempt(self.forward, np.zeros((2, self.sizes[0])))
        finally:
            sys.setprofile(profile)
        return [held[key] for key in dict.fromkeys([*called, *held]) if key in held]

    def shown(self, name: str, value: Any) -> Any:
        if name == "couches":
            habits, sizes = self.habits.get("layer", {}), chain(pairwise(self.sizes), repeat(()))
            return [Layer(layer, habits, self.rate, next(sizes)) for layer in listed(value)]
        return super().shown(name, value)

    def stored(self, name: str, value: Any) -> Any:
        if name == "couches":
            return [getattr(layer, "inner", layer) for layer in value]
        return super().stored(name, value)
