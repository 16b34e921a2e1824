"""Times `grader grade` on a class whose hand-ins have a ten-page PDF and 5 MB of figures each.

    python -m benchmarks.documents [--students 120] [--jobs 2] [--sandbox docker]

It exits with 1 if the class takes over 1.5 s a student (3 minutes for 120), or if a hand-in
loses a point of its report, questions or figures.
"""

import argparse
import io
import sys
import textwrap

import matplotlib
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.classes import model_hand_in, write_class
from benchmarks.measuring import grade, grades, scratch_folder

PAGES = 10
FIGURE_BYTES = 5_000_000
SECONDS_EACH = 1.5
POINTS = {"report": 15, "questions": 5, "figures": 5}


def heavy(png: bytes, size: int) -> bytes:
    """The same figure at print resolution, with enough grain to weigh `size` bytes."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    pixels = np.array(picture.resize((2000, 2000 * picture.height // picture.width)))
    rng = np.random.default_rng(0)
    saved = io.BytesIO()
    while saved.tell() < size:
        pixels ^= (rng.random(pixels.shape) < 0.01).astype(np.uint8)
        saved = io.BytesIO()
        Image.fromarray(pixels).save(saved, "PNG")
    return saved.getvalue()


def pdf_of(report: str, figures: list[bytes]) -> bytes:
    """The text over ten pages, with a figure at the foot of the first ones."""
    lines: list[tuple[str, int]] = []
    for paragraph in report.replace("*", "").split("\n\n"):
        if paragraph.startswith("#"):
            lines.append((paragraph.lstrip("# "), 18 - 2 * paragraph.count("#")))
        elif not paragraph.startswith("!["):
            rows = paragraph.splitlines() if paragraph[0] == "|" else textwrap.wrap(paragraph, 90)
            lines += [(row, 9) for row in rows]
    each = -(-len(lines) // PAGES)
    saved = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(saved) as pages:
        for number in range(PAGES):
            page = Figure(figsize=(8.27, 11.69))
            for row, (text, size) in enumerate(lines[number * each : (number + 1) * each]):
                page.text(0.1, 0.93 - 0.018 * row, text, size=size)
            for png in figures[number : number + 1]:
                axes = page.add_axes((0.1, 0.05, 0.8, 0.35))
                axes.imshow(Image.open(io.BytesIO(png)), interpolation="none")
                axes.set_axis_off()
            pages.savefig(page)
    return saved.getvalue()


def hand_in() -> dict[str, bytes]:
    files = dict(model_hand_in())
    names = [name for name in files if name.endswith(".png")]
    files |= {name: heavy(files[name], FIGURE_BYTES // len(names)) for name in names}
    files["report.pdf"] = pdf_of(files.pop("REPORT.md").decode(), [files[name] for name in names])
    return files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sandbox", default="docker")
    options = parser.parse_args()
    files = hand_in()
    with scratch_folder() as folder:
        hand_ins = ((f"s{n:03}", files) for n in range(options.students))
        source, out = write_class(folder / "class", hand_ins), folder / "out"
        seconds = grade("mlp", source, out, options.jobs, "--sandbox", options.sandbox).seconds
        rows = grades(out)
    full = sum(all(float(row[part]) == points for part, points in POINTS.items()) for row in rows)
    megabytes = sum(map(len, files.values())) / 1e6
    print(f"{len(rows)} hand-ins of {megabytes:.1f} MB in {seconds:.1f} s; {full} got all points")
    return int(full < options.students or seconds > SECONDS_EACH * options.students)


if __name__ == "__main__":
    sys.exit(main())
