"""Runs the student's Keras functions, and reports what they did. The checks judge the reports.

The arrays are too large to cross the channel, so they are made and kept on this side.
"""

from __future__ import annotations

import gzip
import inspect
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import keras
import numpy as np
import tensorflow as tf

theirs = globals()["__namespace__"].get

Labelled = tuple[np.ndarray, np.ndarray]
"""Images, and their labels."""

IMAGES, TEST_IMAGES, SIDE, CLASSES = 60_000, 10_000, 28, 10
STAMP, REPORTED = 17, 21
"""A made-up image starts with a stamp of black and white pixels. A few grey ones follow."""


class FitCalled(BaseException):
    """Ends a rehearsal, whatever the student's code catches."""


def _training_set() -> Labelled:
    def numbers(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress(Path(name).read_bytes()), np.uint8, offset=header)

    images = numbers("train-images-idx3-ubyte.gz", 16).reshape(-1, SIDE, SIDE)
    return images.copy(), numbers("train-labels-idx1-ubyte.gz", 8).copy()


def _load_data() -> tuple[Labelled, Labelled]:
    """Keras's loader with no network. Training images stand in for the test set, a secret."""
    images, labels = _training_set()
    return (images, labels), (images[-TEST_IMAGES:].copy(), labels[-TEST_IMAGES:].copy())


def _offer_data() -> None:
    tf.keras.datasets.fashion_mnist.load_data = _load_data  # tf.keras is imported on first use
    for name, module in list(sys.modules.items()):
        if name.endswith(".datasets.fashion_mnist"):
            module.load_data = _load_data  # type: ignore[attr-defined]


_offer_data()


def _made_up() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Images that can be recognised after any shuffle and any scaling.

    Half of the test images are copies of training images, which shows whether both are treated
    alike. The others are darker, so that a mean or a deviation taken on the test set shows too.
    """
    rng = np.random.default_rng(0)
    copies = TEST_IMAGES // 2
    stamps = rng.permutation(2**STAMP)[: IMAGES + copies, None] >> np.arange(STAMP) & 1
    pixels = rng.integers(0, 256, (IMAGES + copies, SIDE * SIDE), np.uint8)
    pixels[IMAGES:] //= 3
    pixels[:, :STAMP] = 255 * stamps
    images = pixels.reshape(-1, SIDE, SIDE)
    test = np.concatenate([images[: IMAGES : IMAGES // copies], images[IMAGES:]])
    return images[:IMAGES], rng.integers(0, CLASSES, IMAGES, np.uint8), test


def _start_of(images: np.ndarray) -> np.ndarray:
    images = np.asarray(images)
    return images.reshape(len(images), -1 if len(images) else REPORTED)[:, :REPORTED].copy()


def _prepare(images: np.ndarray, labels: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
    sets = theirs("prepare_data")(images, labels, test)
    arrays = [np.asarray(each) for each in sets] if isinstance(sets, tuple | list) else []
    # `train_test_split` gives another order, with images where the labels should be.
    if len(arrays) != 5 or any(y.size > CLASSES * IMAGES for y in arrays[1::2]):
        raise TypeError("prepare_data must return X_train, y_train, X_valid, y_valid, X_test")
    return arrays


def preparation() -> tuple[Labelled, Labelled, Labelled, np.ndarray]:
    """The first pixels of each image and the labels, before `prepare_data` and after."""
    images, labels, test = _made_up()
    before = _start_of(images), labels.copy()
    X_train, y_train, X_valid, y_valid, X_test = _prepare(images, labels, test)
    return before, (_start_of(X_train), y_train), (_start_of(X_valid), y_valid), _start_of(X_test)


@cache
def _sample() -> Labelled:
    """A few images and labels in the student's own form, or else in the usual one."""
    images, labels, test = _made_up()
    try:
        X, y, *_ = _prepare(images, labels, test)
    except Exception:  # other checks report it
        X, y = images[:2000] / 255, labels
    chosen = np.arange(1280) % len(X)
    return X[chosen], y[chosen]


def _model() -> keras.Model:
    keras.utils.set_random_seed(0)
    model = theirs("build_model")()
    if not isinstance(model, keras.Model):
        raise TypeError(f"build_model must return a Keras model, not {type(model).__name__}")
    return model


def _for(model: keras.Model, images: np.ndarray) -> np.ndarray:
    """The images in the shape that the model reads."""
    with suppress(AttributeError, TypeError, ValueError):
        return images.reshape(len(images), *model.input_shape[1:])
    return images


def _layers_of(layer: keras.Layer) -> list[keras.Layer]:
    inner = getattr(layer, "layers", None)
    return [each for part in inner for each in _layers_of(part)] if inner else [layer]


def structure() -> dict[str, object]:
    """Each dense layer's size and activation, and what else tells one model from another."""
    model = _model()
    if not model.built:
        model(_sample()[0][:1])
    dense, kinds = [], []
    for layer in _layers_of(model):
        kinds.append(kind := type(layer).__name__)
        function = getattr(layer, "activation", None)
        name = getattr(function, "__name__", type(function).__name__) if function else kind
        name = name.lower().removesuffix("_v2")
        if isinstance(layer, keras.layers.Dense):
            dense.append([layer.units, name])
        elif dense and dense[-1][1] == "linear" and (function or name in ("relu", "softmax")):
            dense[-1][1] = name
    if not model.compiled:
        with suppress(Exception):
            _rehearse(model)
    loss: Any = getattr(model, "loss", None)
    return {
        "dense": dense,
        "parameters": sum(int(np.prod(weights.shape)) for weights in model.trainable_weights),
        "takes_scores": bool(hasattr(loss, "get_config") and loss.get_config().get("from_logits")),
        "rescales": bool({"Rescaling", "Normalization"} & set(kinds)),
    }


def _arrays(x: Any, y: Any = None, *_: Any) -> Sequence[np.ndarray]:
    if isinstance(x, tf.data.Dataset):
        batches = list(x.take(2000).as_numpy_iterator())
        return [np.concatenate([batch[side] for batch in batches]) for side in (0, 1)]
    return np.asarray(x), np.asarray(y)


def _rehearse(model: keras.Model) -> tuple[Sequence[np.ndarray] | None, ...]:
    """What `train_model` gives to `fit` for training and for validation. Nothing is trained."""

    def fit(*args: Any, **kwargs: Any) -> NoReturn:
        given = inspect.signature(real).bind(*args, **kwargs).arguments
        watched = given.get("validation_data")
        if watched is not None:
            watched = _arrays(*watched) if isinstance(watched, tuple | list) else _arrays(watched)
        raise FitCalled(_arrays(given.get("x"), given.get("y")), watched)

    X, y = _sample()
    X, real, keras.Model.fit = _for(model, X), keras.Model.fit, fit
    try:
        theirs("train_model")(model, X[:1024], y[:1024], X[1024:], y[1024:], 1)
    except FitCalled as call:
        return call.args
    finally:
        keras.Model.fit = real
    return None, None


def fitted_on() -> list[int]:
    """How many of 1,024 training and 256 validation images reach `fit` in each role."""
    return [len(given[0]) if given else 0 for given in _rehearse(_model())]


def loss_of_a_batch() -> tuple[np.ndarray, np.ndarray, float]:
    """The model's outputs, the labels, and what its loss makes of them."""
    model, given = _model(), None
    try:
        given = _rehearse(model)[0]
    except Exception:
        if not model.compiled:
            raise
    X, y = (each[:256] for each in given or _sample())
    # Unscaled pixels would saturate the outputs, and that is another check's business.
    X = _for(model, X / max(1.0, float(np.abs(X).max())))
    model(X)
    # A new model gives every class the same chance, and then several losses agree.
    for weights in model.trainable_weights[-1:]:
        weights.assign(np.linspace(-3, 3, np.prod(weights.shape)).reshape(weights.shape))
    outputs = model(X)
    loss = model.compute_loss(x=X, y=keras.ops.convert_to_tensor(y), y_pred=outputs)
    return np.asarray(outputs), y, float(loss) - sum(map(float, model.losses))


def untrained_classes() -> np.ndarray:
    """What `predict_classes` makes of 20 images."""
    model = _model()
    return np.asarray(theirs("predict_classes")(model, _for(model, _sample()[0][:20])))


def classify(test: np.ndarray, most: int, epochs: int) -> np.ndarray:
    """Train on up to `most` real images, and give the class of each test image."""
    keras.utils.set_random_seed(0)
    X_train, y_train, X_valid, y_valid, X_test = _prepare(*_training_set(), test.copy())
    model, rng = _model(), np.random.default_rng(0)
    taught, watched = rng.permutation(len(X_train))[:most], slice(most // 10)
    sets = X_train[taught], y_train[taught], X_valid[watched], y_valid[watched]
    del X_train
    theirs("train_model")(model, *sets, epochs)
    return np.asarray(theirs("predict_classes")(model, X_test))
