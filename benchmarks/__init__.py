"""Measures of speed and memory. Run each from the checkout: python -m benchmarks.NAME"""

import compileall
from pathlib import Path

# As installing does. Where Python is told to write no bytecode, each start would compile it all.
for _folder in ("grader", "assignments"):
    compileall.compile_dir(Path(__file__).parents[1] / _folder, quiet=1)
