"""Plots, pictures that are no plots, and PDFs that hold them."""

import io
import textwrap

import matplotlib
import numpy as np
import pypdfium2 as pdfium
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

CODE = """\
class Layer:
    def update(self, gradient):
        # the learned weights, epoch by epoch
        self.weights -= self.rate * gradient
        self.history["loss"].append(loss)
        return self.weights.T @ gradient
"""


def png(picture):
    saved = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(saved, format="png")
    else:
        picture.save(saved, "PNG")
    return saved.getvalue()


def titled_plots():
    """A decision surface, a learning curve, weights, architectures compared, and overfitting."""
    figures = [Figure() for _ in range(5)]
    surface, curve, weights, sizes, gap = (figure.subplots() for figure in figures)
    grid, epochs = np.linspace(-1, 1, 30), np.arange(1, 60)
    surface.contourf(grid, grid, np.outer(grid, grid), cmap="RdBu")
    surface.set(title="Frontière de décision sur XOR", xlabel="x1", ylabel="x2")
    curve.plot(1 / epochs)
    curve.set(xlabel="Époque", ylabel="Erreur quadratique")
    weights.imshow(np.random.default_rng(0).normal(size=(4, 6)))
    weights.set(title="Poids de la couche cachée")
    sizes.bar(["2", "4", "8"], [0.7, 0.9, 0.95])
    sizes.set(xlabel="Nombre de neurones", ylabel="Précision")
    gap.plot(epochs, 1 / epochs, epochs, 1 / epochs + epochs / 99)
    gap.set(title="Sur-apprentissage avec trente points")
    return figures


def colour_blocks(seed):
    colours = np.random.default_rng(seed).integers(0, 256, (5, 7, 3), np.uint8)
    return png(Image.fromarray(colours).resize((490, 350), Image.Resampling.NEAREST))


def screenshot_of_code(paper="white", ink="navy", size=(560, 200)):
    picture = Image.new("RGB", size, paper)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 60, size[1]), "grey")
    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSansMono.ttf", 16)
    pen.multiline_text((80, 20), CODE, ink, font)
    return png(picture)


def pdf_of(text, pictures=()):
    """The text from the first page on, and a picture at the foot of each page."""
    lines = [line for part in text.split("\n\n") for line in (*textwrap.wrap(part, 80), "")]
    saved = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(saved) as pages:
        for number in range(max(len(pictures), -(-len(lines) // 28))):
            page = Figure(figsize=(8.27, 11.69))
            for row, line in enumerate(lines[28 * number : 28 * number + 28]):
                page.text(0.1, 0.93 - 0.018 * row, line, size=11)
            for picture in pictures[number : number + 1]:
                axes = page.add_axes((0.2, 0.08, 0.6, 0.32))
                axes.imshow(Image.open(io.BytesIO(picture)), interpolation="none")
                axes.set_axis_off()
            pages.savefig(page)
    return saved.getvalue()


def scanned(pdf, slant=0.7):
    """The pictures of its pages, as a scanner gives them: a little grey and askew."""
    pages = (page.render(scale=2).to_pil().convert("RGB") for page in pdfium.PdfDocument(pdf))
    turned = (page.rotate(slant, Image.Resampling.BILINEAR, fillcolor="white") for page in pages)
    return [page.point(lambda level: 20 + 0.87 * level) for page in turned]


def saved_as(kind, first, *others):
    saved = io.BytesIO()
    first.save(saved, kind, **({"save_all": True, "append_images": others} if others else {}))
    return saved.getvalue()
