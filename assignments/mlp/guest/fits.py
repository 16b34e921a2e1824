"""Short runs of a student's `fit`, which show what it does besides learning."""

import io
import math
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
from building import built, weights_in
from epochs import Curves, curves_of, spare
from interface import attempt
from stepping import flat, method_of, step

NO_RATE = 1e-9


def briefly(network_class: Any, X: Any, y: Any) -> None:
    """Fit for two epochs, only to see that it ends. An error is for other checks to meet."""
    attempt(lambda: network_class([2, 2, 1]).fit(X, y, epochs=2, verbose=False))


def aloud(network_class: Any, X: Any, y: Any) -> None:
    """Fit as the sheet's reader would: from the network's own weights, until it prints."""

    def prints(epochs: int) -> bool:
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            network_class([2, 3, 1], learning_rate=0.5).fit(X, y, epochs=epochs, verbose=True)
        return bool(printed.tell())

    # It may divide by a small share of the number of epochs, or print only every hundredth.
    if not attempt(prints, 10):
        prints(100)


def at_rest(network_class: Any, weights: Any, epochs: int, *data: Any) -> Any:
    """Fit at a rate that moves nothing. Give the curves, and what their measures then give.

    `data` is X and y, for training and then for validation. For each pair there is a list of
    their losses and one of their accuracies. None if `fit` did change what the network computes.
    """
    X, y, X_val, y_val = data

    def fitted() -> tuple[Any, Any, Curves]:
        network, _ = built(network_class, weights, "sigmoid", NO_RATE)
        spare(network)
        before = np.array(network.forward(X.copy()), dtype=float)
        validation = {"X_val": X_val.copy(), "y_val": y_val.copy()}
        returned = network.fit(X.copy(), y.copy(), epochs=epochs, verbose=False, **validation)
        return network, before, curves_of(network, returned)

    network, before, curves = fitted()
    if not np.allclose(before, network.forward(X.copy()), atol=1e-5):
        return None
    loss = curves.get("loss", np.zeros(1))
    if np.ptp(loss) > 1e-5 and not np.allclose(loss, fitted()[2]["loss"][-len(loss) :], atol=1e-5):
        # It trains on outputs that are partly random, as with dropout, and not on `forward`'s.
        curves = {name: curve for name, curve in curves.items() if name.startswith("val_")}

    def measured(measure: str, method: str, inputs: Any, labels: Any) -> float:
        outputs = getattr(network, method)(inputs.copy())
        are_classes = not (np.asarray(outputs, dtype=float) % 1).any()
        # The sheet's own `fit` measures the validation loss on `predict`, which may give classes.
        if measure == "compute_loss" and are_classes and inputs is not X_val:
            return math.nan  # of classes it is the share of errors, and no loss
        return float(np.squeeze(getattr(network, measure)(labels.copy(), outputs)))

    return curves, [
        [attempt(measured, measure, method, *pair) for method in ("forward", "predict")]
        for pair in ((X, y), (X_val, y_val))
        for measure in ("compute_loss", "compute_accuracy")
    ]


def steps_made(network_class: Any, weights: Any, X: Any, y: Any, epochs: int) -> tuple[int, int]:
    """How many plain steps lead to the weights that `fit` learns, and its longest curve's length.

    The first is -1 if no number does, as with mini-batches.
    """
    network, _ = built(network_class, weights, "sigmoid", 0.5)
    spare(network)
    returned = network.fit(X.copy(), y.copy(), epochs=epochs, verbose=False)
    length = max(map(len, curves_of(network, returned).values()), default=0)
    learned = flat(weights_in(network))
    tolerance = 1e-4 * np.abs(learned - flat(weights)).max()
    network, _ = built(network_class, weights, "sigmoid", 0.5)
    for count in range(1, 2 * epochs + 1):
        step(network, method_of(network_class), X.copy(), y.copy(), network.forward(X.copy()))
        if np.abs(flat(weights_in(network)) - learned).max() < tolerance:
            return count, length
    return -1, length
