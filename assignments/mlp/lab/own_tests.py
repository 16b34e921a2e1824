"""Runs the student's own tests on their code, as it is and with each fault of guest/faults.py."""

from typing import Any

from grader.judge import HandIn, fail, once, review
from grader.loading import find_tests, try_faults

FAULTS = ("layer-shape", "layer-bias", "layer-activation", "network-shape", "network-layer")


@once
def testable(hand_in: HandIn) -> list[str]:
    """The faults of each `forward` that is written. To test a blank one is to check nothing."""
    chains = hand_in.outcomes.get("network_values")
    if (chains and chains.status == "passed") or not find_tests(hand_in.program):
        return list(FAULTS)
    found = hand_in.session.student["faults.computes"]()
    return [f for f in FAULTS if isinstance(found, list) and f.partition("-")[0] in found]


@once
def trial_of(hand_in: HandIn) -> Any:
    # Every fault is met in or after a layer's `forward`. If that never ends, no test can pass.
    basics = [hand_in.outcomes.get(name) for name in ("layer_shape", "example_hidden")]
    stops = [o.message for o in basics if o and o.message and o.message.id == "sandbox.cpu"]
    if len(stops) == len(basics):
        fail(stops[0])
    faults = testable(hand_in)
    trial = try_faults(hand_in.program, hand_in.session, "faults", faults, hand_in.self_check)
    if trial.doubt:
        review(trial.doubt, ["tests"])
    return trial
