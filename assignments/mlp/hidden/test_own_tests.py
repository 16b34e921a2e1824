"""The student's unit tests of both forward methods, judged by the faults that they catch."""

from grader.judge import Note, check, fail, msg, once, show
from grader.loading import find_tests, try_faults

FAULTS = ("layer-shape", "layer-bias", "layer-activation", "network-shape", "network-layer")


@once
def computing(hand_in):
    """The classes whose `forward` is written. To test a blank one is to check nothing."""
    chains = hand_in.outcomes.get("network_values")
    if (chains and chains.status == "passed") or not find_tests(hand_in.program):
        return ["layer", "network"]
    found = hand_in.session.student["faults.computes"]()
    return found if isinstance(found, list) else []


@once
def trial_of(hand_in):
    # Every fault is met in or after a layer's `forward`. If that never ends, no test can pass.
    basics = [hand_in.outcomes.get(name) for name in ("layer_shape", "example_hidden")]
    if all(each and each.message and each.message.id == "sandbox.cpu" for each in basics):
        fail(basics[0].message)
    faults = [fault for fault in FAULTS if fault.partition("-")[0] in computing(hand_in)]
    trial = try_faults(hand_in.program, hand_in.session, "faults", faults)
    for remark in trial.remarks[:5]:
        show(Note(remark, ok=False))
    return trial


def must_catch(hand_in, fault, slipped):
    trial = trial_of(hand_in)
    if not trial.tests:
        fail(msg("own-tests.none"))
    if fault.partition("-")[0] not in computing(hand_in):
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
