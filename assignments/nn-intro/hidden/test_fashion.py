"""The classifier's training, and its accuracy on images whose labels stay with the judge.

How the whole part is judged:

- `prepare_data` gets 60,000 made-up images, each stamped with a number that survives shuffling and
  scaling. Half of the test images are copies of training images, and must come out equal. The
  others are darker, which shows a mean taken on the test set.
- The model may be sequential or functional, with activations inside or after the dense layers, and
  with dropout. Raw scores pass if the loss has `from_logits`.
- On a batch, the loss must be within 10 % of the cross-entropy, for integer or one-hot labels.
- Whether validation data is learned from is read in what `train_model` passes to `fit`.
- Accuracy is counted on the 10,000 real test images, shuffled. The model is trained from a fixed
  seed, briefly and then, if that is not enough, on all the images. In the sandbox, `load_data()`
  gives the last 10,000 training images in place of the test set.
"""

import gzip

import numpy as np
from assignment.lab import fashion
from assignment.lab.fashion import CPU

from grader.judge import Note, check, fail, msg, numbers, show

ACCURACY = 0.70
SHORT, WHOLE = (6_000, 2), (60_000, 5)
"""Images and epochs. Most models pass after the short training, which spares them the whole."""


def read(path, header):
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)


@check(part="fashion", points=2, cpu=CPU, fr="Chaque image garde son étiquette.")
def test_labels_follow(student):
    """Each image keeps its label."""
    if count := fashion.mislabelled(student):
        fail(msg("fashion.mislabelled", count=count))


@check(
    part="fashion",
    points=3,
    cpu=CPU,
    fr="L’ensemble de validation sert au suivi, pas à l’apprentissage.",
)
def test_validation(student):
    """The validation set is watched, and not learned from."""
    taught, watched = fashion.report(student, "fitted_on", tuple[int, int])
    if not (256 < taught <= 1024 and 0 < watched <= 256):
        fail(msg("fashion.validation", taught=taught, watched=watched))


@check(
    part="fashion",
    points=8,
    cpu=300,
    fr="Le modèle entraîné classe bien au moins 70 % des images de test.",
)
def test_accuracy(student, rng, data):
    """The trained model gets at least 70 % of the test images right."""
    labels = read(data["t10k-labels-idx1-ubyte.gz"], 8)
    # All of them in a new order, since a sample's accuracy would vary with the seed.
    order = rng.permutation(len(labels))
    images = read(data["t10k-images-idx3-ubyte.gz"], 16).reshape(-1, 28, 28)[order]
    for most, epochs in (SHORT, WHOLE):
        classes = numbers(student["fashion.classify"](images, most, epochs), "predict_classes")
        classes = numbers(classes.squeeze(), "predict_classes", labels.shape)
        accuracy = float(np.mean(classes == labels[order]))
        said = msg("fashion.accuracy", percent=round(100 * accuracy, 1), images=most, epochs=epochs)
        if accuracy >= ACCURACY:
            show(Note(said))
            return
        if np.ptp(classes) == 0:  # the weights have blown up, and more training will not help
            fail(msg("fashion.one-class"))
    fail(said)
