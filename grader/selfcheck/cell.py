"""The self-check from a notebook cell.

This runs in the student's kernel, so it imports nothing of the engine. It starts check.py, and an
endless loop or a crash there leaves the kernel alone.
"""

import html
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

FRAME = "box-sizing:border-box;width:100%;height:42em;border:1px solid #8884;resize:vertical"


def check_in_cell(launcher: str, arguments: Sequence[str], live: bool) -> None:
    """`live` checks the cells that the kernel has run, rather than the saved notebook."""
    # Outside a notebook, IPython may not even be installed.
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    with tempfile.TemporaryDirectory() as scratch:
        page, history = Path(scratch, "page.html"), Path(scratch, "history.json")
        command = [sys.executable, launcher]
        if shell:
            history.write_text(json.dumps(shell.history_manager.input_hist_raw[1:]), "utf-8")
            command += ["--inline", str(page), "--history", str(history)]
            command += ["--live"] if live else []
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
