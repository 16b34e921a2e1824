"""Importing this imports what every worker needs, in the process that they are forked from."""

import gc
from importlib import import_module

gc.disable()  # imports leave little garbage, and looking for it slows them
try:
    for name in ("pipeline.workers", "pipeline.worker", "pipeline.naming"):
        import_module(f"grader.{name}")
    import_module("click")  # multiprocessing runs the top of the command's script in each worker
    gc.freeze()
finally:
    gc.enable()
