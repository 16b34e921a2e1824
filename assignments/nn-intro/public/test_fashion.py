"""What can be seen of the classifier without training it."""

from assignment.lab import fashion
from assignment.lab.fashion import CPU

from grader.judge import check, expect, fail, msg


@check(
    part="fashion",
    points=4,
    cpu=CPU,
    fr="Aucune image ne sert à la fois à l’entraînement et à la validation.",
)
def test_sets_apart(student):
    """No image is used both for training and for validation."""
    if count := fashion.overlap(student):
        fail(msg("fashion.overlap", count=count))


@check(part="fashion", points=2, cpu=CPU, fr="Les pixels sont ramenés à de petites valeurs.")
def test_scaled(student):
    """The pixels are scaled to small values."""
    train = fashion.sets_of(student).train
    if not fashion.is_scaled(student):
        fail(msg("fashion.unscaled", largest=fashion.largest(train)))
    if len(set(train.pixels[:, 0])) < 100:
        fail(msg("fashion.shades-lost"))


@check(part="fashion", points=4, cpu=CPU, fr="Les trois ensembles sont mis à la même échelle.")
def test_same_scaling(student):
    """All three sets are scaled in the same way."""
    if not fashion.scaled_alike(student):
        fail(fashion.unlike_scales(student))


@check(
    part="fashion",
    points=4,
    cpu=CPU,
    fr="Les couches ont 300 et 100 unités ReLU, puis 10 sorties softmax.",
)
def test_layers(student):
    """The layers have 300 and 100 ReLU units, then 10 softmax outputs."""
    model = fashion.structure_of(student)
    right_hidden = model.dense[:-1] == [(300, "relu"), (100, "relu")]
    if not (right_hidden and model.dense[-1][0] == 10 and model.gives_probabilities):
        fail(msg("fashion.layers", got=str(model)))


@check(part="fashion", points=3, cpu=CPU, fr="Le modèle a 266 610 paramètres.")
def test_parameters(student):
    """The model has 266,610 parameters."""
    expect(fashion.structure_of(student).parameters, msg("fashion.parameters")).equals(266_610)


@check(
    part="fashion",
    points=5,
    cpu=CPU,
    fr="La perte est l’entropie croisée qui convient aux étiquettes.",
)
def test_loss(student):
    """The loss is the cross-entropy that suits the labels."""
    loss, entropy = fashion.losses(student)
    if not fashion.is_cross_entropy(loss, entropy):
        fail(msg("fashion.loss", got=loss, expected=entropy))
