"""The student's unit tests of both forward methods, judged by the faults that they catch."""

from assignment.lab.own_tests import FAULTS, testable, trial_of

from grader.judge import Note, check, fail, msg, once, show


@once
def show_remarks(hand_in):
    for remark in trial_of(hand_in).remarks[:5]:
        show(Note(remark, ok=False))


def must_catch(hand_in, fault, slipped):
    trial = trial_of(hand_in)
    # They may explain a lost point, and the page folds away the checks that pass.
    if fault not in trial.caught or len(trial.caught) == len(FAULTS):
        show_remarks(hand_in)
    if trial.doubt and fault in testable(hand_in) and fault not in trial.caught:
        fail(msg("own-tests.unsure"))
    if not trial.tests:
        fail(msg("own-tests.none"))
    if fault not in testable(hand_in):
        fail(msg("own-tests.nothing-to-test"))
    if fault not in trial.caught:
        fail(slipped)
    show(Note(msg("own-tests.caught", test=trial.caught[fault].label), ok=True))


@check(part="tests", points=1, fr="Vos tests remarquent une sortie de couche de mauvaise forme.")
def test_catches_layer_shape(hand_in):
    """Your tests notice a layer whose output has the wrong shape."""
    must_catch(hand_in, "layer-shape", msg("own-tests.layer-shape"))


@check(part="tests", points=1, fr="Vos tests remarquent une couche qui oublie son biais.")
def test_catches_no_bias(hand_in):
    """Your tests notice a layer that forgets its bias."""
    must_catch(hand_in, "layer-bias", msg("own-tests.layer-bias"))


@check(part="tests", points=1, fr="Vos tests remarquent une couche qui oublie son activation.")
def test_catches_no_activation(hand_in):
    """Your tests notice a layer that forgets its activation."""
    must_catch(hand_in, "layer-activation", msg("own-tests.layer-activation"))


@check(part="tests", points=1, fr="Vos tests remarquent une sortie de réseau de mauvaise forme.")
def test_catches_network_shape(hand_in):
    """Your tests notice a network whose output has the wrong shape."""
    must_catch(hand_in, "network-shape", msg("own-tests.network-shape"))


@check(part="tests", points=1, fr="Vos tests remarquent un réseau qui saute une couche.")
def test_catches_layer_left_out(hand_in):
    """Your tests notice a network that leaves a layer out."""
    must_catch(hand_in, "network-layer", msg("own-tests.network-layer"))
