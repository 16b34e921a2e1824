"""Settings of the interpreter that every command and the kit's self-check start with."""

import atexit
import gc
import os


def avoid_idle_work() -> None:
    """Keep BLAS threads and the collector from wasting time. Call it before NumPy is imported."""
    # Our arrays are tiny: BLAS threads, here or in a child, would only spin against the rest.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # The collector would walk through our libraries while they are imported, and at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
