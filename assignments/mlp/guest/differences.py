"""Lists how a hand-in's two classes depart from the sheet, for the loader and for staff."""

from __future__ import annotations

import inspect
import re
from typing import Any

import numpy as np
from arguments import Arguments
from building import load
from interface import LAYER, NETWORK, Place, attempt, namespace
from readings import NEURONS, SAMPLES, ClassReading, LayerReading, NetworkReading, X, has_shape
from views import KEPT

SAYS_ROWS = re.compile(r"\((n_)?(samples|exemples), ")


def _stands_in(
    kind: type[LayerReading | NetworkReading], candidates: list[Place], used: type | None = None
) -> tuple[Place, ClassReading] | None:
    """The one candidate that works as a layer or as a network, with its file and name."""
    found = []
    for place in candidates:
        cls = attempt(namespace.load, *place)
        if not inspect.isclass(cls):
            continue
        arguments = attempt(Arguments, cls, kind.view.kind)
        if arguments and arguments.fits:
            reading = kind.of(cls)
            lacking = attempt(reading.lacking, *reading.essential)
            if lacking is not None and not {"forward", *reading.essential} & {*lacking}:
                found.append((place, reading))
    classes = {reading.cls for _, reading in found}
    found = [(p, r) for p, r in found if r.cls is used] or [
        (p, r) for p, r in found if not classes & set(r.cls.__mro__[1:])
    ]
    return found[0] if len(found) == 1 else None


def _refuses_weights(reading: ClassReading) -> bool:
    layer = reading.new()
    W, b = (np.zeros(np.shape(each)) for each in (layer.weights, layer.bias))
    try:
        load([layer], [(W, b)])
    except Exception:
        return True
    return False


def _has_blank_activation(reading: ClassReading) -> bool:
    """A written layer, with the earlier lab's class still unwritten: maybe the wrong copy of it."""
    layer = reading.new()
    attempt(layer.forward, X.T)
    z = layer.last_z
    return has_shape(z, NEURONS, SAMPLES) and np.ndim(layer.activation_func.apply(z)) == 0


def _forgot_to_transpose(network: ClassReading, changes: list[str]) -> bool:
    """Whether it takes samples as columns by oversight, and not as an interface of its own.

    It keeps to the sheet in all else, and either its `backward` does not follow suit, or its own
    docstring still promises rows.
    """
    turned = network.habits["transposed"]
    if "forward" not in turned or len(changes) > len(turned):
        return False
    theirs: Any = network.cls
    return "backward" not in turned or bool(SAYS_ROWS.search(theirs.forward.__doc__ or ""))


def differences(wanting: list[str], candidates: list[Place]) -> dict[str, Any]:
    """The adapter's answer to `recognise`."""
    report: dict[str, Any] = {
        "names": {},
        "members": {},
        "conventions": {},
        "changes": [],
        "lacking": [],
    }
    habits, used, network = {}, None, None
    for name, kind in ((NETWORK, NetworkReading), (LAYER, LayerReading)):
        if name in wanting and (stand_in := _stands_in(kind, candidates, used)):
            place, reading = stand_in
            report["names"][name] = list(place)
            report["changes"].append(f"{name} → {place[1]}")
        elif cls := attempt(namespace.renamed, name):
            reading = kind.of(cls)
        else:
            continue
        used = attempt(lambda reading=reading: type(reading.new().couches[0].inner))
        lacking = attempt(reading.lacking, *reading.essential) or ()
        report["lacking"] += [f"{name}.{member}" for member in lacking]
        if name == LAYER and not lacking and attempt(_refuses_weights, reading):
            report["lacking"].append(f"{name}.weights = W")
        if name == LAYER and attempt(_has_blank_activation, reading):
            report["lacking"].append("ActivationFunction.apply")
        report["members"] |= {name: reading.names} if reading.names else {}
        elsewhere = (reading.names | reading.places).items()
        # Only the student's own code needs the kept values, so another name for one is no doubt.
        report["changes"] += [f"{name}.{a} → {b}" for a, b in elsewhere if a not in KEPT]
        departures = [f"{name}{'.' * bool(m)}{m}{a}" for m, a in reading.signatures().items()]
        departures += [f"{name}.{member} → ᵀ" for member in reading.habits["transposed"]]
        departures += [f"{name}(n_neurons, n_input)"] * reading.habits.get("sizes_swapped", False)
        departures += [f"{name}.bias → (n,)"] * reading.habits.get("flat_bias", False)
        departures += [f"{a!r} → {b!r}" for a, b in reading.habits.get("activations", {}).items()]
        report["changes"] += departures
        habits[name] = reading.habits
        network = reading if name == NETWORK else network
        if departures or reading.habits.keys() & {"stored_in", "layer_class", "wakes"}:
            report["conventions"] = habits
    if network and attempt(_forgot_to_transpose, network, report["changes"]):
        # Still read as columns, so that only the checks of its forward pass charge for it.
        network.habits["unturned"], report["changes"] = True, []
    return report
