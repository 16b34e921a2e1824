"""The self-check from a notebook cell.

This runs in the student's kernel, so it imports nothing of the engine. It starts check.py, and an
endless loop or a crash there leaves the kernel alone.
"""

import ast
import html
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

CELLS_FILE = "session.ipynb"
FRAME = "box-sizing:border-box;width:100%;height:42em;border:1px solid #8884;resize:vertical"


def check_in_cell(launcher: str, arguments: Sequence[str], live: bool) -> None:
    """`live` checks the cells that the kernel has run, rather than the saved notebook."""
    # Outside a notebook, IPython may not even be installed.
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    with tempfile.TemporaryDirectory() as scratch:
        page, cells = Path(scratch, "page.html"), Path(scratch, CELLS_FILE)
        command = [sys.executable, launcher, *(["--inline", str(page)] if shell else [])]
        if shell and live:
            cells.write_text(_notebook(shell.history_manager.input_hist_raw), "utf-8")
            command += ["--cells", str(cells)]
        done = subprocess.run(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
        )
        if not page.exists():
            print(done.stdout, end="")
            return
        # In a frame, the page's styles and the notebook's stay apart. A bare `#` link there
        # would lead to the notebook's own address.
        source = html.escape(page.read_text("utf-8").replace('href="#', 'href="about:srcdoc#'))
    from IPython.display import publish_display_data

    summary, _, packing = done.stdout.partition("\f\n")
    frame = f'<iframe title="check.py" style="{FRAME}" srcdoc="{source}"></iframe>'
    publish_display_data({"text/html": frame, "text/plain": summary})  # type: ignore[no-untyped-call]
    print(packing, end="")


def _notebook(history: Sequence[str]) -> str:
    """Cell n is the kernel's `In [n]`, so that a place in a message can be found."""
    cells = [{"cell_type": "code", "source": text} for text in current_cells(history[1:])]
    return json.dumps({"cells": cells})


def current_cells(history: Sequence[str]) -> list[str]:
    """With those emptied that count no more: they did not compile, or were all defined again."""
    from IPython.core.inputtransformer2 import TransformerManager

    as_python = TransformerManager().transform_cell  # type: ignore[no-untyped-call]
    kept, later = [], set[str]()
    for text in reversed(history):
        try:
            body = ast.parse(as_python(text)).body
        except (SyntaxError, ValueError):
            body = []
        names = [n.name if isinstance(n, ast.ClassDef | ast.FunctionDef) else "" for n in body]
        # %%writefile has done its work: the file on disk may be newer than the cell.
        stale = later.issuperset(names) or text.lstrip().startswith(("%%writefile", "%%file"))
        kept.append("" if stale else text)
        later.update(filter(None, names))
    return kept[::-1]
