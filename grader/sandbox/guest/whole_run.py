"""Runs a student's script or notebook for a marker, and keeps what it prints and draws.

Unlike the loading for checks, this mends nothing and skips nothing: imports are Python's own.
"""

import ast
import builtins
import importlib.util
import io
import linecache
import os
import signal
import sys
import traceback
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from .loading_imports import NOTEBOOK_BUILTINS, NOTEBOOK_PACKAGES

KEPT_BYTES = 8000
"""Of the start and of the end of what is printed between two plots."""
PLOT_SIDE = 1100  # pixels
OURS = ("<grader_guest", ast.__file__)
"""The files that a traceback leaves out."""


class OutOfTime(BaseException):
    """Ends the student's code in time to send what it has printed."""


class Screen(io.RawIOBase):
    """Standard output and error, and the plots between them."""

    def __init__(self) -> None:
        self.shown: list[tuple[str, bytes]] = []
        self._text = bytearray()
        self._start = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Wrapping `sys.stdout.buffer` anew would close it."""

    def write(self, data: Any) -> int:
        self._text += data
        if len(self._text) > 3 * KEPT_BYTES:
            self._start = self._start or bytes(self._text[:KEPT_BYTES]) + "\n[…]\n".encode()
            del self._text[:-KEPT_BYTES]
        return len(data)

    def add(self, kind: str, content: bytes) -> None:
        printed, self._start, self._text = self._start + self._text, b"", bytearray()
        self.shown += (piece for piece in (("text", printed), (kind, content)) if piece[1])


class WholeRun:
    def __init__(self, supplied: Any) -> None:
        """`supplied` gives, by name, a function that loads each module that the course supplies."""
        self._supplied = supplied
        self._screen = Screen()
        self._main = ModuleType("__main__")
        self._plots: set[bytes] = set()
        self._most_plots = 0
        self._is_notebook = self._is_timed = False
        self._save: Any = None

    def start(self, path: str, is_notebook: bool, most_plots: int) -> None:
        """Be in the file's folder, as its author was."""
        file = Path(path).absolute()
        file.parent.mkdir(parents=True, exist_ok=True)
        sys.path[:0] = [str(file.parent), str(Path.cwd())]
        for data in Path.cwd().iterdir():  # the assignment's, which lie beside the student's work
            with suppress(OSError):
                if not file.is_relative_to(data) and not data.name.endswith(".py"):
                    (file.parent / data.name).symlink_to(data)
        os.chdir(file.parent)
        for name, load in self._supplied.items():
            if name not in sys.modules and not importlib.util.find_spec(name):
                sys.modules[name] = load()
        sys.argv = [file.name]
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self._screen, "utf-8", "replace", write_through=True
        )
        self._is_notebook, self._most_plots = is_notebook, most_plots
        jupyter = {**NOTEBOOK_BUILTINS, "display": print, "__import__": _import_in_notebook}
        vars(self._main).update(
            __file__=file.name, __builtins__={**vars(builtins), **(jupyter if is_notebook else {})}
        )
        self._own_main, sys.modules["__main__"] = sys.modules["__main__"], self._main
        signal.signal(signal.SIGALRM, self._on_alarm)
        if importlib.util.find_spec("matplotlib"):
            self._watch_plots()

    def run(self, file: str, text: str, seconds: float) -> tuple[str, list[tuple[str, bytes]]]:
        """Run a script or a cell. Gives how it ended, and each thing that it showed."""
        linecache.cache[file] = (len(text), None, [line + "\n" for line in text.split("\n")], file)
        ending, told = "finished", ""
        try:
            try:
                self._is_timed = True
                signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
                self._execute(file, text)
            finally:
                self._is_timed = False
                signal.setitimer(signal.ITIMER_REAL, 0)
        except SystemExit as leaving:
            ending = "failed" if leaving.code else "finished"
            told = f"SystemExit: {leaving.code}" if leaving.code else ""
        except BaseException as error:
            ending, told = "time" if isinstance(error, OutOfTime) else "failed", _told(error)
        with suppress(Exception):
            sys.stdout.flush()
            self._show()
        self._screen.add("error", told.encode(errors="replace")[-KEPT_BYTES:])
        shown, self._screen.shown = self._screen.shown, []
        return ending, shown

    def _execute(self, file: str, text: str) -> None:
        tree, names = ast.parse(text, file), vars(self._main)
        last = tree.body[-1] if tree.body and self._is_notebook else None
        if isinstance(last, ast.Expr) and not text.rstrip().endswith(";"):
            exec(compile(ast.Module(tree.body[:-1], []), file, "exec"), names)
            value = eval(compile(ast.Expression(last.value), file, "eval"), names)
            if value is not None:
                print(repr(value))
        else:
            exec(compile(tree, file, "exec"), names)

    def _on_alarm(self, *_: object) -> None:
        if self._is_timed:
            raise OutOfTime

    def _watch_plots(self) -> None:
        import matplotlib
        from matplotlib import figure, pyplot

        def save(drawn: Any, *args: Any, **options: Any) -> None:
            self._keep(drawn)
            self._save(drawn, *args, **options)

        self._save = figure.Figure.savefig
        # Not the method itself, since pyplot sets attributes on its `show`.
        vars(pyplot).update(show=partial(self._show), pause=lambda _: None)
        vars(matplotlib).update(use=lambda *_, **__: None)  # there is no other screen to choose
        figure.Figure.savefig = save  # type: ignore[method-assign,assignment]
        warnings.filterwarnings("ignore", ".*non-interactive.*")

    def _show(self, *_: object, **__: object) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                self._keep(pyplot.figure(number))
            pyplot.close("all")

    def _keep(self, figure: Any) -> None:
        """One more than the most are kept, which tells that some are left out."""
        if len(self._plots) > self._most_plots or not figure.get_axes():
            return
        saved = io.BytesIO()
        self._save(
            figure, saved, format="png", dpi=min(110, PLOT_SIDE / max(figure.get_size_inches()))
        )
        if saved.getvalue() not in self._plots:  # saved, then shown
            self._plots.add(saved.getvalue())
            with suppress(Exception):
                sys.stdout.flush()
            self._screen.add("plot", saved.getvalue())


def whole_run_in(namespace: Any) -> WholeRun:
    modules = namespace.payload["supplied"].values()
    return WholeRun({name: partial(namespace.guest, name) for name in modules})


def _import_in_notebook(name: str, *args: Any, **options: Any) -> Any:
    """Jupyter's own packages are not here."""
    stand_in = NOTEBOOK_PACKAGES.get(name.partition(".")[0])
    return stand_in or __import__(
        "tqdm.auto" if name == "tqdm.notebook" else name, *args, **options
    )


def _told(error: BaseException) -> str:
    """The traceback, without our own frames."""
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [f for f in told.stack if not f.filename.startswith(OURS)]
    lines = told.stack.format() if isinstance(error, OutOfTime) else told.format()
    return "".join(lines)
