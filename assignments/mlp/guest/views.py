"""A student's layer or network, seen through the sheet's interface.

A view only passes arguments on and transposes arrays. It computes nothing for the student.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from arguments import SHEET, Arguments
from building import listed
from holdings import put

if TYPE_CHECKING:
    from interface import Habits

KEPT = ("last_input", "last_z", "last_activation")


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

    def __init__(
        self,
        inner: Any,
        habits: Habits,
        rate: float | None = None,
        names: dict[str, str] | None = None,
    ) -> None:
        vars(self).update(inner=inner, habits=habits, rate=rate, names=names or {})

    @classmethod
    def build(cls, theirs: type, habits: Habits, *args: Any, **kwargs: Any) -> View:
        arguments = Arguments(theirs, cls.kind)
        given = dict(zip(sum(SHEET[cls.kind], ()), args, strict=False)) | kwargs
        if habits.get("sizes_swapped"):
            given |= {"n_input": given["n_neurons"], "n_neurons": given["n_input"]}
        spellings = habits.get("layer", habits).get("activations", {})
        if given.get("activation") in spellings:
            given["activation"] = spellings[given["activation"]]
        positional = [given.pop(name) for name in arguments.by_position]
        inner = arguments.call(theirs, positional, given)
        return cls(inner, habits, given.get("learning_rate", 0.01))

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

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("weights", "bias"):
            put(self.inner, self.names.get(name, name), self.stored(name, value))
        else:
            super().__setattr__(name, value)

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

    def shown(self, name: str, value: Any) -> Any:
        if name == "couches":
            return [
                Layer(layer, self.habits.get("layer", {}), self.rate) for layer in listed(value)
            ]
        return super().shown(name, value)

    def stored(self, name: str, value: Any) -> Any:
        if name == "couches":
            return [getattr(layer, "inner", layer) for layer in value]
        return super().stored(name, value)
