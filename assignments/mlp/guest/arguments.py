"""Calls a student's method with the sheet's arguments, whatever it names them or their order."""

from __future__ import annotations

import inspect
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

# For each method: what the sheet passes by position, then what it passes by name.
SHEET: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "layer": (("n_input", "n_neurons"), ("activation", "learning_rate")),
    "layer.forward": (("X",), ()),
    "layer.backward": (("gradient",), ()),
    "network": (("architecture",), ("learning_rate", "activation")),
    "network.forward": (("X",), ()),
    "network.predict": (("X",), ()),
    "network.backward": (("X", "y_true", "y_pred"), ()),
    "network.train_epoch": (("X", "y"), ()),
    "network.fit": (("X", "y"), ("X_val", "y_val", "epochs", "verbose")),
    "network.compute_loss": (("y_true", "y_pred"), ()),
    "network.compute_accuracy": (("y_true", "y_pred"), ()),
}
SPELLINGS = {
    "learning_rate": r"^(lr|eta|alpha|pas|step)$|rate|taux|apprentissage",
    "activation": r"activ|^act|fonction|^f(n|unc)?$",
    "epochs": r"epoch|epoq|iter",
    "verbose": r"verb|affich|bavard",
    "X_val": r"^x.*(val|test)|val.*x$",
    "y_val": r"^y.*(val|test)|val.*y$",
    "y_pred": r"pred|hat|chapeau|^out|^sortie",
    "y_true": r"true|vrai|reel|target|cible|label|attendu|^y$",
    "y": r"^y|target|cible|label",
    "X": r"^x|input|entree",
}


def plain(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()


class Arguments:
    """The match between the sheet's arguments for one method and a function's parameters."""

    def __init__(self, function: Callable[..., Any], method: str) -> None:
        self.by_position, self.by_name = SHEET[method]
        every = list(inspect.signature(function).parameters.values())
        if not inspect.isclass(function) and every and every[0].name == "self":
            del every[0]
        self.open = any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in every)
        every = [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self.theirs = [p.name for p in every]
        self.required = {p.name for p in every if p.default is p.empty}
        self.is_constructor = "." not in method

        wanted = dict.fromkeys((*self.by_name, "learning_rate", *reversed(self.by_position)))
        self.names = {ours: ours for ours in wanted if ours in self.theirs}
        for ours in wanted:
            spelt = [n for n in self._free() if re.search(SPELLINGS.get(ours, "$^"), plain(n))]
            if ours not in self.names and spelt:
                self.names[ours] = spelt[0]
        left = [ours for ours in self.by_position if ours not in self.names]
        free = [n for n in self._free() if n in self.required or n in self.theirs[: len(left)]]
        self.names.update(zip(left, free, strict=False))

    @property
    def matched(self) -> list[str]:
        """The parameters that stand for the sheet's. An `alpha` of `fit` may be anything."""
        passed = (*self.by_position, *self.by_name)
        return [theirs for ours, theirs in self.names.items() if ours in passed]

    def _free(self) -> list[str]:
        return [name for name in self.theirs if name not in self.names.values()]

    @property
    def fits(self) -> bool:
        """Whether we have something for each parameter that needs it, and the other way round."""
        placed = sum(ours in self.names for ours in self.by_position)
        enough = placed >= min(2, len(self.by_position))
        return enough and self.required <= set(self.names.values())

    @property
    def differs(self) -> bool:
        """Whether a call written for the sheet would fail, or put a value in the wrong place."""
        if self.open or not self.fits:
            return False
        first = [self.names.get(ours) for ours in self.by_position]
        # Without validation data a method is incomplete, which is not another interface.
        named = [ours for ours in self.by_name if ours in self.names or not ours.endswith("_val")]
        return (
            first != self.theirs[: len(first)]
            or any(self.names.get(ours) != ours for ours in named)
            or (self.is_constructor and named != [name for name in self.theirs if name in named])
            or not self.required <= {*first, *named}
        )

    def call(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        rate: float | None = None,
    ) -> Any:
        """`rate` is for a method that takes the learning rate which the sheet gives the object."""
        given = dict(zip((*self.by_position, *self.by_name), args, strict=False)) | kwargs
        if not self.fits:
            return function(*args, **kwargs)
        if rate is not None:
            given.setdefault("learning_rate", rate)
        return function(**{self.names[k]: value for k, value in given.items() if k in self.names})

    def __str__(self) -> str:
        return f"({', '.join(self.theirs)})"
