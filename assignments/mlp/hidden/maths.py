"""The true forward pass and gradient, and random cases to try them on."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from assignment.lab.rig import Array, Case, Pass, Update, Weights

from grader.judge import close

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sigmoid": lambda z: 0.5 * (1 + np.tanh(0.5 * z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(axis=0),
}
# Each in terms of a = f(z).
SLOPES: dict[str, Callable[[Array], Array]] = {
    "sigmoid": lambda a: a * (1 - a),
    "tanh": lambda a: 1 - a**2,
    "relu": lambda a: (a > 0).astype(np.float64),
}
# Between 0.25 and 1 in size, so that no term is lost in the tolerance; exact in float32.
DRAWN: Array = np.r_[-256:-63, 64:257] / 256


def forward(weights: Weights, X: Array, activation: str = "sigmoid", last: str = "sigmoid") -> Pass:
    values, a = [], X.T
    for index, (W, b) in enumerate(weights, 1):
        z = W @ a + b
        values.append((a, z, FUNCTIONS[last if index == len(weights) else activation](z)))
        a = values[-1][2]
    return values


def right_passes(weights: Weights, X: Array, activation: str) -> list[Pass]:
    """The forward pass; then, where there are several outputs, the one that ends in softmax."""
    lasts = ("sigmoid", "softmax") if len(weights[-1][0]) > 1 else ("sigmoid",)
    return [forward(weights, X, activation, last) for last in lasts]


def outputs(weights: Weights, X: Array) -> Array:
    return forward(weights, X)[-1][2].T


def learned_outputs(weights: Weights, X: Array, is_forward_right: bool) -> list[Array]:
    """What learned weights compute: as they should, then with the bias left out or subtracted.

    Those two are only for a wrong forward pass, which has been paid for in the forward part.
    """
    signs = (1,) if is_forward_right else (1, 0, -1)
    return [outputs([(W, sign * b) for W, b in weights], X) for sign in signs]


def gradient(case: Case, values: Pass) -> Update:
    """Of L = ½ Σ (y − a)², with a sigmoid output."""
    a = values[-1][2]
    return _from_output(case, values, (a - case.y.T) * SLOPES["sigmoid"](a))


def gradients_at(case: Case, own: Pass) -> Iterator[Update]:
    """Every right backward pass on a forward pass that is not ours."""
    yield gradient(case, own)
    if all(np.isfinite(z).all() for _, z, _ in own):
        names = [case.activation] * (len(own) - 1) + ["sigmoid"]
        from_z = [(x, z, FUNCTIONS[name](z)) for (x, z, _), name in zip(own, names, strict=True)]
        error = own[-1][2] - case.y.T
        yield _from_output(case, from_z, error * SLOPES["sigmoid"](from_z[-1][2]))
    a = own[-1][2]
    if len(a) > 1 and close(a.sum(axis=0), np.ones(a.shape[1])):
        yield from softmax_gradients(case, own)


def softmax_gradients(case: Case, values: Pass) -> Iterator[Update]:
    """With the squared error, and with the cross-entropy that usually goes with softmax."""
    a, y = values[-1][2], case.y.T
    error = a - y
    yield _from_output(case, values, a * (error - (a * error).sum(axis=0)))
    yield _from_output(case, values, error)
    # The same, without the shortcut that takes each sample's targets to add up to 1.
    yield _from_output(case, values, a * y.sum(axis=0) - y)


def _from_output(case: Case, values: Pass, delta: Array) -> Update:
    deltas = [delta]
    for (W, _), (_, _, a) in zip(case.weights[:0:-1], values[-2::-1], strict=True):
        deltas.insert(0, (W.T @ deltas[0]) * SLOPES[case.activation](a))
    return Update(
        [delta @ x.T for delta, (x, _, _) in zip(deltas, values, strict=True)],
        [delta.sum(axis=1, keepdims=True) for delta in deltas],
    )


def draw(rng: np.random.Generator, *shape: int) -> Array:
    return DRAWN[rng.integers(len(DRAWN), size=shape)]


def random_weights(rng: np.random.Generator, sizes: list[int]) -> Weights:
    return [(draw(rng, n, m), draw(rng, n, 1) / 2) for m, n in pairwise(sizes)]


def _would_step_with_relu(output_layer: tuple[Array, Array, Array], y: Array) -> bool:
    """A network that wrongly ends in relu pays in `forward`, so its own step must be readable."""
    x, z, _ = output_layer
    return bool(np.abs(z).min() > 0.01 and np.abs(((z > 0) * (z - y.T)) @ x.T).max() > 0.01)


def random_case(
    rng: np.random.Generator, sizes: list[int], samples: int, rate: float, activation: str
) -> Case:
    """A case on which every right solution agrees, and in which every term counts."""
    # Targets lie above and below the outputs in turn, so an error that loses its sign always shows.
    sides = 1 - np.add.outer(range(samples), range(sizes[-1])) % 2
    while True:
        weights, X = random_weights(rng, sizes), draw(rng, samples, sizes[0])
        values = forward(weights, X, activation)
        a = values[-1][2].T
        y = a + (sides - a) * rng.uniform(0.5, 0.9, a.shape)
        case = Case(weights, X, y.astype(np.float32).astype(float), rate, activation)
        hidden = [z for _, z, _ in values[:-1]]
        if activation == "relu" and not all(
            np.abs(z).min() > 0.01 and z.min() < 0 < z.max() for z in hidden
        ):
            continue  # too near the kink, where solutions may differ, or all on one side of it
        if activation == "relu" and not _would_step_with_relu(values[-1], case.y):
            continue
        true = gradient(case, values)
        sizes_of = [np.abs(part).max() for part in (*true.weights, *true.bias)]
        # Large enough to be read from float32 weights; too small for any usual clipping.
        if min(sizes_of) > 2e-4 and max(sizes_of) < 0.45:
            return case
