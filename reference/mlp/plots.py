"""The report's figures. Each function draws one, and leaves saving it to the caller."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from perceptron_multicouches import PerceptronMultiCouches
from perceptron_simple import PerceptronSimple
from problems import Samples

Model = PerceptronMultiCouches | PerceptronSimple


def panels(title: str, rows: int, columns: int, height: float = 3.0) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, height * rows), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(rows * columns)]


def draw_surface(axes: Axes, model: Model, samples: Samples) -> None:
    """Shade the plane from blue (class 0) to red (class 1), under the samples."""
    low, high = samples.X.min(axis=0) - 0.5, samples.X.max(axis=0) + 0.5
    x1, x2 = np.meshgrid(np.linspace(low[0], high[0], 200), np.linspace(low[1], high[1], 200))
    output = model.predict(np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape).clip(0, 1)
    axes.contourf(x1, x2, output, levels=np.linspace(0, 1, 11), cmap="coolwarm", alpha=0.5)
    for label, colour, marker in ((0, "navy", "o"), (1, "darkred", "^")):
        points = samples.X[samples.y.ravel() == label]
        axes.scatter(points[:, 0], points[:, 1], s=12, color=colour, marker=marker)
    axes.set(xlabel="$x_1$", ylabel="$x_2$")


def draw_history(axes: Axes, network: PerceptronMultiCouches, measure: str) -> None:
    axes.plot(network.history[measure], label="training")
    axes.plot(network.history[f"val_{measure}"], "--", label="validation")
    axes.set(xlabel="epoch", ylabel=measure)
    axes.legend()


def decision_surfaces(columns: Mapping[str, tuple[Samples, Model, Model]]) -> Figure:
    figure, axes = panels("Decision surfaces", 2, len(columns), height=2.9)
    for i, (name, (samples, simple, multilayer)) in enumerate(columns.items()):
        for panel, model, kind in (
            (axes[i], simple, "simple perceptron"),
            (axes[i + len(columns)], multilayer, "multilayer"),
        ):
            draw_surface(panel, model, samples)
            panel.set_title(f"{name}: {kind}", fontsize=10)
    return figure


def learning_curves(network: PerceptronMultiCouches) -> Figure:
    figure, axes = panels("Learning curves on the digits", 1, 2)
    for panel, measure in zip(axes, ("loss", "accuracy"), strict=True):
        draw_history(panel, network, measure)
    return figure


def learned_weights(network: PerceptronMultiCouches) -> Figure:
    figure, axes = panels("Learned weights of the XOR network", 1, len(network.couches))
    for number, (panel, layer) in enumerate(zip(axes, network.couches, strict=True), start=1):
        values = np.hstack([layer.weights, layer.bias])
        limit = 1.5 * np.abs(values).max()  # pale enough for black figures
        panel.imshow(values, cmap="coolwarm", vmin=-limit, vmax=limit)
        for (row, column), value in np.ndenumerate(values):
            panel.text(column, row, f"{value:.1f}", ha="center", va="center")
        n_neurons, n_input = layer.weights.shape
        source = "x" if number == 1 else "h"
        panel.set_xticks(
            range(n_input + 1), [*(f"{source}{i + 1}" for i in range(n_input)), "bias"]
        )
        last = layer is network.couches[-1]
        panel.set_yticks(
            range(n_neurons), [f"{'y' if last else 'h'}{i + 1}" for i in range(n_neurons)]
        )
        panel.set_title(f"Layer {number}")
    return figure


def architectures_compared(scores: Mapping[str, Sequence[float]]) -> Figure:
    figure, (axes,) = panels("Architectures compared on the spirals", 1, 1)
    axes.bar(list(scores), [np.mean(runs) for runs in scores.values()], color="lightsteelblue")
    for name, runs in scores.items():
        axes.plot([name] * len(runs), runs, "k.")
    axes.set(xlabel="architecture", ylabel="test accuracy", ylim=(0, 1.05))
    return figure


def overfitting(networks: Mapping[str, PerceptronMultiCouches], samples: Samples) -> Figure:
    figure, axes = panels("Overfitting and regularisation", 2, len(networks), height=2.9)
    for i, (name, network) in enumerate(networks.items()):
        draw_history(axes[i], network, "loss")
        axes[i].set(title=f"Regularisation: {name.lower()}", ylim=(0, 0.25))
        draw_surface(axes[i + len(networks)], network, samples)
    return figure
