"""RapidOCR, on one thread, with the models that are inside its package and no use of a network.

A plot's labels go straight to its recogniser: the library takes half a second to load, and adds a
fifth to the time of each line. Only scanned pages need the rest of it.
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# ONNX Runtime reports its use to Microsoft, unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

Pixels = NDArray[np.uint8]
"""Rows of red, green and blue."""

LINE_HEIGHT = 48
"""What the recogniser takes, in pixels."""
SURE = 0.6
"""Under this confidence, a label is more likely a few points of the plot."""


class ReadLine(NamedTuple):
    text: str
    corners: NDArray[np.float32]
    """Four points, clockwise from the top left."""
    confidence: float


def read_strip(strip: Pixels) -> str:
    """The text of a picture of one line. Empty if it holds none."""
    # The time goes with the width, and printed letters are still clear when narrowed.
    width = max(LINE_HEIGHT, round(0.7 * LINE_HEIGHT * strip.shape[1] / strip.shape[0]))
    resized = cv2.resize(strip, (width, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    session, alphabet = _recogniser()
    channels = resized.transpose(2, 0, 1).astype(np.float32) / 127.5 - 1
    [[chances]] = session.run(None, {"x": channels[None]})
    # Each step across the line gives a letter, the same letter again, or 0 for none.
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    if not len(steps) or chances[steps, best[steps]].mean() < SURE:
        return ""
    return "".join(alphabet[letter] for letter in best[steps]).strip()


def read_page(page: Pixels) -> list[ReadLine]:
    """Every line of a page, even a slanted one, from top to bottom."""
    read = _engine()(page)
    if not getattr(read, "txts", None):
        return []
    return [ReadLine(*line) for line in zip(read.txts, read.boxes, read.scores, strict=True)]


@cache
def _recogniser() -> tuple[Any, list[str]]:
    """The model that reads one line, and the letter of each of its outputs."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(_model("_rec_"), options, ["CPUExecutionProvider"])
    letters = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    return session, ["", *letters, " "]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.text_score": 0.0,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            # With a model's path given, RapidOCR never tries to download one.
            "Det.model_path": _model("_det_"),
            "Det.limit_type": "max",
            "Det.limit_side_len": 960,
            "Rec.model_path": _model("_rec_"),
            # One line at a time, with no padding: a batch would be as slow as its longest line.
            "Rec.rec_batch_num": 1,
            "Rec.rec_img_shape": [3, LINE_HEIGHT, LINE_HEIGHT],
        }
    )


def _model(task: str) -> str:
    package = find_spec("rapidocr")
    folders = (package and package.submodule_search_locations) or ()
    paths = sorted(str(p) for folder in folders for p in Path(folder).glob(f"models/*{task}*.onnx"))
    if not paths:
        raise ImportError("RapidOCR is installed without its models")
    return paths[0]
