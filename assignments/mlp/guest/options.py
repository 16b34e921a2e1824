"""Finds the arguments that switch off what a student added to plain gradient descent.

Momentum, weight decay, dropout or another loss may be on by default. No name is relied on: other
values of each argument are tried, and kept if the network then behaves more plainly.
"""

from __future__ import annotations

import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from arguments import SHEET, Arguments
from building import built, layer_built, reload, weights_in
from interface import LAYER, NETWORK, attempt, namespace
from stepping import find_method, flat, some_weights, step

MAX_OPTIONS = 16
MAX_WORDS = 12
"""Tried for an argument that takes a name, such as `optimizer="adam"`."""
RATE = 0.5
X = np.linspace(1, -0.4, 10).reshape(5, 2)
WEIGHTS = some_weights(2, 3, 1)

Values = dict[str, Any]
"""Argument → its value. An enumeration's member goes by its name."""


class Oddities(NamedTuple):
    """How far a network is from plain descent on the squared error. Few bugs show here."""

    remembers: float
    """A second step from the same weights differs from the first."""
    drifts: float
    """It moves when there is no error."""
    rescales: float
    """Twice the error does not give twice the step."""
    clips: float
    """The same, for a large gradient."""
    is_random: float
    trains_at_random: float
    """Two epochs from the same weights differ, as with dropout that is on in training alone."""
    other_gradient: float
    other_loss: float
    still: float
    """How many weights and biases a step leaves where they were."""

    @property
    def amount(self) -> tuple[int, float]:
        return sum(map(bool, self)), sum(min(each, 1e3) for each in self[:3])

    def is_plainer_than(self, other: Oddities) -> bool:
        """A value that freezes some weights, such as a bound of 0, switches nothing off."""
        count, size = other.amount
        return self.amount < (count, 0.99 * size) and self.still <= other.still


def _apart(got: Any, wanted: Any, size: float) -> float:
    distance = float(np.abs(got - wanted).max() / size)
    return np.inf if np.isnan(distance) else distance * (distance > 2e-4)


def _measure(function: Callable[[], float]) -> float:
    found = attempt(function)
    return np.inf if found is None else found


def _trained(method: str) -> np.ndarray:
    """The weights after one epoch."""
    network = built(namespace.get(NETWORK), WEIGHTS, "sigmoid", RATE)[0]
    step(network, method, X.copy(), np.ones((len(X), 1)), None)
    return flat(weights_in(network))


def _ways_to_train() -> set[str]:
    """The methods that get through an epoch, and move the first layer."""

    def moves(method: str) -> bool:
        change = np.abs(_trained(method) - flat(WEIGHTS))
        return bool(np.isfinite(change).all() and change[: WEIGHTS[0][0].size].max() > 1e-7)

    with np.errstate(all="ignore"):
        return {method for method in ("train_epoch", "fit") if attempt(moves, method)}


def _oddities() -> Oddities:
    network_class, layer_class = namespace.get(NETWORK), namespace.get(LAYER)
    method = find_method(network_class)

    def steps(*errors: float, spread: float = 1) -> Iterator[np.ndarray]:
        """The steps of one network, from the same weights. `spread` enlarges the inputs."""
        weights = [(WEIGHTS[0][0] / spread, WEIGHTS[0][1]), WEIGHTS[1]]
        network, _ = built(network_class, weights, "sigmoid", RATE)
        for error in errors:
            reload(network, weights)
            output = np.array(network.forward(spread * X))
            step(network, method, spread * X, output - error, output)
            yield (flat(weights) - flat(weights_in(network))) / RATE

    def unlike(got: np.ndarray, wanted: np.ndarray) -> float:
        size = np.abs(next(steps(0.25))).max()
        return _apart(got, wanted, size) if size > 1e-6 else np.inf

    def clips() -> float:
        full, half = (next(steps(error, spread=60)) for error in (0.4, 0.2))
        return _apart(full, 2 * half, np.abs(full).max())

    def is_random() -> float:
        network = built(network_class, WEIGHTS, "sigmoid", RATE)[0]
        layer = layer_built(layer_class, *WEIGHTS[0], "sigmoid", RATE)
        runs = [np.r_[np.ravel(network.forward(X)), np.ravel(layer.forward(X.T))] for _ in range(8)]
        return _apart(np.array(runs), runs[0], 1)

    def trains_at_random() -> float:
        runs = [_trained("train_epoch") for _ in range(12)]
        return _apart(np.array(runs), runs[0], 1)

    def other_gradient() -> float:
        """The step of the last bias, against the slope of the network's own outputs."""
        nudged = ([WEIGHTS[0], (WEIGHTS[1][0], WEIGHTS[1][1] + by)] for by in (0.01, -0.01))
        up, down = (built(network_class, each, "sigmoid", RATE)[0].forward(X) for each in nudged)
        ratio = next(steps(0.25))[-1] / (0.25 * np.sum(up - down) / 0.02)
        return float(not np.isclose(ratio, [1, 2, 1 / len(X), 2 / len(X)], rtol=5e-3).any())

    def other_loss() -> float:
        network = built(network_class, WEIGHTS, "sigmoid", RATE)[0]
        loss = network.compute_loss(np.array([[1.0], [0.0]]), np.array([[0.6], [0.4]]))
        return float(not np.isclose(loss, [0.16, 0.08], atol=5e-5).any())

    with np.errstate(all="ignore"):
        return Oddities(
            _measure(lambda: unlike(list(steps(-0.25, 0.25))[1], next(steps(0.25)))),
            _measure(lambda: unlike(next(steps(0)), np.zeros(1))),
            _measure(lambda: unlike(next(steps(0.25)), 2 * next(steps(0.125)))),
            _measure(clips),
            _measure(is_random),
            attempt(trains_at_random) or 0.0,  # it may have no `train_epoch`
            _measure(other_gradient),
            _measure(other_loss),
            _measure(lambda: float(np.sum(next(steps(0.25)) == 0))),
        )


def _functions() -> Iterator[tuple[Any, set[str]]]:
    """Each method of the two classes, with its parameters that stand for the sheet's own."""
    for name, kind in ((NETWORK, "network"), (LAYER, "layer")):
        ours = {its: our for our, its in namespace.payload["members"].get(name, {}).items()}
        for cls in namespace.renamed(name).__mro__:
            for member, value in vars(cls).items():
                if inspect.isfunction(function := getattr(value, "__func__", value)):
                    function = inspect.unwrap(function)
                    key = kind if member == "__init__" else f"{kind}.{ours.get(member, member)}"
                    yield function, {*Arguments(function, key).matched} if key in SHEET else set()


def _defaults(function: Any) -> Values:
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    last = zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False)
    return dict(reversed(list(last))) | (function.__kwdefaults__ or {})


def _set_defaults(function: Any, values: Values) -> None:
    named = function.__kwdefaults__ or {}
    function.__defaults__ = tuple(value for name, value in values.items() if name not in named)
    function.__kwdefaults__ = {name: values[name] for name in named}


class Options:
    """The arguments with a default that the student added. Those of one name go together."""

    def __init__(self) -> None:
        self._written = [(f, _defaults(f), sheets) for f, sheets in _functions() if _defaults(f)]
        self.defaults: Values = {}
        for _, defaults, sheets in self._written:
            for name, value in defaults.items():
                if name not in sheets and value is not None and not self.defaults.get(name):
                    self.defaults[name] = value

    def use(self, values: Values) -> None:
        """Give these arguments other defaults, and the rest the student's."""
        for function, defaults, sheets in self._written:
            changed = {
                name: type(old)[values[name]] if isinstance(old, Enum) else values[name]
                for name, old in defaults.items()
                if name in values and name not in sheets
            }
            _set_defaults(function, defaults | changed)


def _others(default: Any) -> list[Any]:
    """The values that may switch an option off."""
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, Enum):
        return [member.name for member in type(default) if member is not default][:MAX_WORDS]
    if isinstance(default, int | float) and default:
        return [type(default)(0), None, type(default)(1), type(default)(1000)]
    return [*_words_near(default), None] if isinstance(default, str) else []


def _words_near(word: str) -> list[str]:
    """The quoted words of the code that was loaded, from the nearest to a mention of this one."""
    distances: dict[str, int] = {}
    for file in sorted(namespace.own_files):
        quoted = list(re.finditer(r"""["']([\w-]{1,24})["']""", "".join(linecache.getlines(file))))
        mentions = [each.start() for each in quoted if each[1] == word][:50]
        for each in quoted:
            distance = min((abs(each.start() - at) for at in mentions), default=10**9)
            distances[each[1]] = min(distance, distances.get(each[1], distance))
    usual = [each for each in ("sgd", "mse") if each != word]  # they may be left to an `else`
    near = sorted(distances.keys() - {word, *usual}, key=lambda each: (distances[each], each))
    return [*usual, *near[:MAX_WORDS]]


def switched_off() -> Values:
    """The fewest other defaults that make the network as plain as it can be."""
    options = Options()
    # An optimiser that is chosen by name takes its own settings with it.
    names = sorted(options.defaults, key=lambda n: not isinstance(options.defaults[n], str | Enum))
    if not any(_others(options.defaults[name]) for name in names):
        return {}

    def oddities_with(values: Values) -> Oddities:
        options.use(values)
        return _oddities()

    chosen: Values = {}
    at_first = best = _oddities()
    # A value that stops training, such as None where a number is needed, only looks plain.
    ways = _ways_to_train() if any(best) else set()
    try:
        for name in names[:MAX_OPTIONS] * 2:  # one option can hide another
            for value in (
                _others(options.defaults[name]) if any(best) and name not in chosen else ()
            ):
                found = oddities_with(chosen | {name: value})
                if found.is_plainer_than(best) and _ways_to_train() >= ways:
                    chosen[name], best = value, found
                    break
        for name in list(chosen):
            fewer = {other: value for other, value in chosen.items() if other != name}
            if (found := oddities_with(fewer)).amount[0] <= best.amount[0]:
                chosen, best = fewer, found
    finally:
        options.use({})
    # Half of an optimiser is worse than the whole, which staff will be asked about.
    is_half = any(best[:3]) and np.isfinite(at_first[:3]).all()
    return {} if is_half else chosen


def switch_off(values: Values) -> None:
    with suppress(Exception):  # a class that cannot be loaded will say so to each check
        Options().use(values)
