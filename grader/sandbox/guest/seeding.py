"""Makes student code draw the same random numbers each time, even from unseeded generators."""

import random
from typing import Any

import numpy as np
import numpy.random.bit_generator

PYTHON_SEED = random.Random.seed


def reseed(seed: int) -> None:
    """From now on, what this process would take from the system's entropy comes from `seed`."""
    entropy = random.Random(seed)

    def seed_python(self: random.Random, a: Any = None, version: int = 2) -> None:
        PYTHON_SEED(self, entropy.getrandbits(128) if a is None else a, version)

    # Every unseeded generator of numpy's, old or new, gets its seed from this one function.
    vars(numpy.random.bit_generator)["randbits"] = entropy.getrandbits
    random.Random.seed = seed_python  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    random.seed()
    np.random.seed(entropy.getrandbits(32))
