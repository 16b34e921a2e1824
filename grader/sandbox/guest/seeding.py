"""Makes student code draw the same random numbers each time, even from unseeded generators."""

import random
from typing import Any

import numpy as np
import numpy.random.bit_generator

PYTHON_SEED = random.Random.seed
ENTROPY = random.Random()


def reseed(seed: int) -> None:
    """From now on, what this process would take from the system's entropy comes from `seed`."""
    PYTHON_SEED(ENTROPY, seed)
    if random.Random.seed is not _seed_python:
        # Every unseeded generator of numpy's, old or new, gets its seed from this one function.
        vars(numpy.random.bit_generator)["randbits"] = ENTROPY.getrandbits
        random.Random.seed = _seed_python  # type: ignore[method-assign]
        random.seed = vars(random)["_inst"].seed
    _seed_python(vars(random)["_inst"])
    np.random.seed(ENTROPY.getrandbits(32))


def _seed_python(self: random.Random, a: Any = None, version: int = 2) -> None:
    PYTHON_SEED(self, ENTROPY.getrandbits(128) if a is None else a, version)
