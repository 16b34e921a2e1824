"""Which pictures are plots, and what is read in them."""

import io
import itertools
import os
import subprocess
import sys

import matplotlib.style
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image
from sklearn.datasets import load_digits, load_sample_image

from grader.documents.pictures import look_at_picture
from tests.support.pictures import colour_blocks, png, screenshot_of_code


def learning_curve(dpi=100):
    figure = Figure(dpi=dpi)
    axes = figure.subplots()
    for gap, name in enumerate(("Entraînement", "Validation")):
        axes.plot(1 / np.arange(1, 900) + gap / 9, label=name)
    axes.set(title="Réseau à deux couches", xlabel="Époque", ylabel="Perte")
    axes.legend()
    return png(figure)


def flow_chart(colour, step):
    figure = Figure()
    axes = figure.subplots()
    for place, name in enumerate(("Input", "Weights", "Loss")):
        x, y = 0.05 + place * step[0], 0.05 + place * step[1]
        axes.add_patch(Rectangle((x, y), 0.25, 0.2, facecolor=colour, edgecolor="black"))
        axes.text(x + 0.125, y + 0.09, name, ha="center")
    axes.set_axis_off()
    return figure


def diagram(framed=False):
    figure = Figure()
    axes = figure.subplots()
    layers = [[(x, y - size / 2) for y in range(size)] for x, size in enumerate((2, 4, 1))]
    for before, after in itertools.pairwise(layers):
        for ends in itertools.product(before, after):
            axes.plot(*zip(*ends, strict=True), "o-", color="grey", markersize=30)
    for place in range(3):
        axes.text(place, -2.5, f"Layer {place}", ha="center")
    axes.set(title="Weights of the network", xticks=[], yticks=[], frame_on=framed)
    axes.margins(0.15)
    return figure


def formula():
    figure = Figure(figsize=(6, 0.8))
    figure.text(0.02, 0.35, r"$W_j = W_j + (\alpha \times W_i \times g(I \cdot W))$", size=30)
    return figure


def svg(figure):
    figure.savefig(file := io.BytesIO(), format="svg")
    return file.getvalue()


def on_white(data):
    page = Image.new("RGB", (700, 500), "white")
    page.paste(Image.open(io.BytesIO(data)), (90, 70))
    return png(page)


@pytest.mark.parametrize(
    ("style", "dpi"), [("default", 72), ("default", 300), ("ggplot", 100), ("dark_background", 100)]
)
def test_the_title_legend_and_axes_are_read_and_not_the_ticks(style, dpi):
    with matplotlib.style.context(style):
        labels = look_at_picture(learning_curve(dpi)).labels
    expected = ["Réseau à deux couches", "Entraînement", "Validation", "Perte", "Époque"]
    assert [label.lstrip("—-_ ") for label in labels] == expected


@pytest.mark.parametrize(
    "make",
    [
        lambda: colour_blocks(0),
        lambda: on_white(colour_blocks(0)),
        lambda: png(diagram()),
        lambda: png(diagram(framed=True)),
        lambda: svg(diagram()),
        lambda: png(flow_chart("white", (0.33, 0))),
        lambda: png(flow_chart("tab:blue", (0, 0.3))),
        lambda: svg(flow_chart("white", (0, 0.3))),
        lambda: png(formula()),
        screenshot_of_code,
        lambda: screenshot_of_code("#202020", "#e0e0a0"),
        lambda: screenshot_of_code(size=(1366, 768)),
        lambda: png(Image.fromarray(load_sample_image("china.jpg"))),
        lambda: png(Image.fromarray(load_sample_image("flower.jpg"))),
        lambda: b'<svg xmlns="http://www.w3.org/2000/svg">' + b'<rect width="9"/>' * 9 + b"</svg>",
    ],
)
def test_blocks_of_colour_diagrams_code_and_photographs_are_no_plots(make):
    look = look_at_picture(make())
    assert (look.blank, look.plot) == (False, False)


@pytest.mark.parametrize("shape", [(1, 30), (2, 30), (4, 2), (30, 1)])
def test_a_matrix_with_nothing_but_its_ticks_is_a_plot(shape):
    figure = Figure()
    figure.subplots().imshow(np.random.default_rng(0).normal(size=shape))
    look = look_at_picture(png(figure))
    assert (look.blank, look.plot) == (False, True)


@pytest.mark.parametrize(
    ("squares", "shapes"),
    [(np.random.default_rng(0).normal(size=(8, 8, 8)), ("tiles",)), (load_digits().images[:8], ())],
)
def test_panels_with_no_axes_are_a_plot_and_only_weights_are_tiles(squares, shapes):
    figure = Figure()
    for axes, square in zip(figure.subplots(2, 4).flat, squares, strict=True):
        axes.imshow(square, cmap="gray")
        axes.set_axis_off()
    look = look_at_picture(png(figure))
    assert (look.plot, look.shapes) == (True, shapes)


def test_a_matrix_whose_cells_give_their_values_is_no_diagram():
    figure, values = Figure(), np.random.default_rng(0).normal(size=(3, 4))
    axes = figure.subplots()
    axes.imshow(values, cmap="coolwarm")
    for (row, column), value in np.ndenumerate(values):
        axes.text(column, row, f"{value:.2f}", ha="center", va="center")
    axes.set(title="Weights", xticks=[], yticks=[])
    assert look_at_picture(png(figure)).plot


def test_a_plot_on_two_logarithmic_axes_is_a_plot_as_a_drawing_too():
    figure = Figure()
    figure.subplots().loglog([1, 1000], [1, 0.001])
    figure.axes[0].set_title("Loss")
    assert look_at_picture(svg(figure)).plot


def test_regions_are_seen_without_ticks():
    figure, grid = Figure(), np.linspace(-1, 1, 400)
    axes = figure.subplots()
    axes.contourf(grid, grid, np.sin(3 * grid) > 1.1 * grid[:, None], cmap="Spectral")
    axes.set_axis_off()
    assert look_at_picture(png(figure)).shapes == ("regions",)


def test_axes_in_three_dimensions_are_a_plot():
    figure = Figure()
    x, y = np.mgrid[-1:1:20j, -1:1:20j]
    figure.add_subplot(projection="3d").plot_surface(x, y, x * y)
    assert look_at_picture(png(figure)).plot


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 40), st.floats(0, 1))
def test_a_picture_of_any_shape_gets_the_same_look_each_time(width, height, grain, ink):
    cells = np.random.default_rng(grain).random((height // grain + 1, width // grain + 1)) > ink
    data = png(Image.fromarray(cells).resize((width, height)))
    assert look_at_picture(data) == look_at_picture(data)


def test_reading_opens_no_socket_and_leaves_no_file(tmp_path):
    """ONNX Runtime's telemetry, were it on, would first write a device's id under the home."""
    program = (
        "import os, sys; from grader.documents.pictures import look_at_picture;"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and os._exit(3));"
        "print(len(look_at_picture(sys.stdin.buffer.read()).labels))"
    )
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    ran = subprocess.run(
        [sys.executable, "-c", program],
        input=learning_curve(),
        env=kept | {"HOME": str(tmp_path)},
        capture_output=True,
    )
    assert (ran.returncode, ran.stdout.strip(), list(tmp_path.iterdir())) == (0, b"5", [])


def test_a_small_plot_with_one_axis_is_a_plot_even_above_lines_of_text():
    figure = Figure(figsize=(10, 8))
    figure.add_axes((0.3, 0.65, 0.35, 0.2), xticks=[]).plot(1 / np.arange(1, 50))
    figure.text(0.1, 0.1, "The loss falls quickly over the first epochs\n" * 12, size=14)
    assert look_at_picture(png(figure)).plot
