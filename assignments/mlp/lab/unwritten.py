"""Finds the methods that are still as the starter or the sheet gives them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from assignment.lab.answers import narrow, one
from assignment.lab.rig import layer_with, network_with

from grader.judge import StudentError, close, fail, msg, once

NETWORK = "PerceptronMultiCouches"


def idle_in(owner: Any, path: str, *arguments: Any) -> str | None:
    """The name of what is still unwritten behind this method, if anything is."""
    name = path.partition(".")[2]
    method = getattr(owner, name)
    try:
        result = method(*arguments)
    except StudentError as error:
        if error.raised.type == "NotImplementedError":
            return path if error.raised.function == name else error.raised.function
        return None
    if name == "forward" and close(result, arguments[0]):
        return path
    if type(result) in (int, float) and result == 0:
        # The sheet's placeholder, unless only the gradient that is returned is left to do.
        weights = getattr(owner, "weights", None)
        return path if weights is None or close(weights, one(2.0), 0, 0) else None
    if result is None:
        # It may work by side effects; but not if it never looks at its arguments.
        with suppress(StudentError):
            method(*["?"] * len(arguments))
            return path
    return None


@once
def unwritten(student: Any) -> list[str]:
    x, y = one(0.7), one(0.2)
    layer = layer_with(student, one(2.0), one(0.0))
    found = [idle_in(layer, "CoucheNeurones.forward", x)]
    student["shortcuts.keep"]([layer], [(x, x, x)])
    found.append(idle_in(layer, "CoucheNeurones.backward", x))
    try:
        network, layers = network_with(student, narrow(2, 3, 4))
    except StudentError as error:
        # What is wrong with the layer can still be told.
        found.append(
            NETWORK if error.raised.type == "NameError" and not error.raised.file else None
        )
        return list(dict.fromkeys(name for name in found if name))
    # A layer's own error would come up through the network, and look like the network's.
    for name, arguments, is_idle in (("forward", [x], found[0]), ("backward", [x, y, x], found[1])):
        if not is_idle or student["lending.stand_in"](layers, name) is True:
            found.append(idle_in(network, f"{NETWORK}.{name}", *arguments))
    found.append(idle_in(network, f"{NETWORK}.compute_loss", y, x))
    return list(dict.fromkeys(name for name in found if name))


def needs_written(student: Any, *names: str) -> None:
    if blanks(*names)(student):
        fail(msg("evidence.written", names=list(names)))


def blanks(*names: str) -> Callable[[Any], list[str]]:
    """For `rests_on`: finds the unwritten methods whose names end in one of these."""
    return lambda student: [name for name in unwritten(student) if name.endswith(names)]
