"""A student's file as a module whose statements run only when a name that they set is read.

Python looks in a module's builtins for any global that the module lacks, so a builtins mapping
with `__missing__` hears of every such name. Nothing else is needed to leave demonstrations and
unused imports unrun.
"""

import __future__

import builtins
import copy
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .loops import EndlessLoop

ABSENT: Any = object()


class Statement(NamedTuple):
    """One top-level statement, as the host describes it."""

    file: str
    line: int
    text: str
    kind: str
    """`definition`, `import`, `value`, or `script` for what looks like a demonstration."""
    binds: Sequence[str]
    """The names that it sets, whatever they held."""
    changes: Sequence[str]
    """The names that it may set, or whose value it builds up."""
    touches: Sequence[str]
    """The variables that a call in it might alter, as `model.fit(…)` does."""


class Described(NamedTuple):
    """One file. It crosses as JSON, which is opened only if graded code needs that file."""

    sources: dict[str, str]
    """By what tracebacks call the script, or each cell."""
    statements: Sequence[Sequence[Any]]
    stars: Sequence[str]
    """The modules of its `from … import *`."""
    defines: Sequence[str]
    """Its functions and classes."""
    first: Sequence[str]
    """The names to set before anything else runs."""
    in_main: Sequence[int]
    """The statements under `if __name__ == "__main__"`."""


def that_count(name: str, writers: list[int], statements: Sequence[Statement]) -> list[int]:
    """Of the statements that write a name, those that graded code needs: no demonstration."""
    setters = [index for index in writers if name not in statements[index].touches]
    return [index for index in setters if statements[index].kind != "script"] or setters


@lru_cache(maxsize=256)  # the code is loaded a second time for the student's own tests
def compile_at(text: str, file: str, line: int) -> CodeType:
    """Compile a piece of a file under the file's own line numbers."""
    padded = "\n" * (line - 2) + "if 1:\n" if text[:1].isspace() else "\n" * (line - 1)
    # Annotations stay text, so that a type from a missing package costs nothing.
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(padded + text, file, "exec", flags, dont_inherit=True, optimize=0)
    return code


def _lost(reason: str) -> NoReturn:
    """Called where the host cut out a statement that does not parse."""
    raise SyntaxError(reason)


class _Builtins(dict[str, Any]):
    find: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        value = self.find(name)
        if value is ABSENT:
            raise KeyError(name)
        return value


class LazyModule:
    """`find` answers the module's own code when it reads a global that is not there yet."""

    def __init__(
        self, name: str, statements: Sequence[Sequence[Any]], find: Callable[[str], Any]
    ) -> None:
        self.statements = [Statement(*row) for row in statements]
        self.writers: dict[str, list[int]] = {}
        for index, statement in enumerate(self.statements):
            for written in {*statement.binds, *statement.changes, *statement.touches}:
                self.writers.setdefault(written, []).append(index)
        self._rewritten = {name for name, writers in self.writers.items() if len(writers) > 1}
        self.module = ModuleType(name)
        self.globals = vars(self.module)
        self.builtins = self.globals["__builtins__"] = _Builtins(vars(builtins), __lost__=_lost)
        self.builtins.find = find
        for shadowed in self.writers.keys() & self.builtins.keys():
            del self.builtins[shadowed]
        self.with_script = False
        """Whether demonstrations count too: for a variable that a check asks for, or a test."""
        self.running: list[int] = []
        self._code: dict[int, CodeType] = {}
        self._values: dict[int, dict[str, Any]] = {}
        self._errors: dict[int, BaseException] = {}

    def value(self, name: str, at_end: bool = False) -> Any:
        """What `name` holds at the statement being run, or else at the end of the file."""
        writers = [i for i in self.writers.get(name, ()) if i not in self.running]
        if self.running and not at_end:
            # Cells are often run in another order than they are saved in.
            writers = writers[: bisect_left(writers, self.running[-1])] or writers
        if not self.with_script:
            writers = that_count(name, writers, self.statements)
        return self._after(name, writers)

    def defined_at(self, index: int, name: str) -> Any:
        """What one statement defines, even if a later one takes its name."""
        value = self._after(name, [index])
        if value is ABSENT:
            raise NameError(f"name {name!r} is not defined")
        return value

    def _after(self, name: str, writers: list[int]) -> Any:
        """As in a notebook, a statement that fails leaves the name as it was."""
        value, start = ABSENT, len(writers)
        while value is ABSENT and start:
            start -= 1
            if name in self.statements[writers[start]].binds:
                value = self._once(writers[start], {}).get(name, ABSENT)
            if value is not ABSENT:
                start += 1
        for earlier, index in zip([None, *writers][start:], writers[start:], strict=False):
            if earlier in self._values and isinstance(value, np.ndarray | list | dict | set):
                self._keep_copy(earlier, index, name, value)
            known = {} if value is ABSENT else {name: value}
            value = self._once(index, known).get(name, value)
        if value is ABSENT:
            for index in reversed(writers):
                if index in self._errors:
                    raise self._errors[index]
        return value

    def _keep_copy(self, earlier: int, index: int, name: str, value: Any) -> None:
        """A statement between the two may run later, and must not see the change."""
        if self.with_script and index not in self._values and index > earlier + 1:
            self._values[earlier][name] = copy.copy(value)

    def _once(self, index: int, known: dict[str, Any]) -> dict[str, Any]:
        if index not in self._values:
            try:
                self.run(index, known)
            except (Exception, SystemExit, EndlessLoop) as error:
                self._errors[index] = error
        if isinstance(self._errors.get(index), EndlessLoop):
            raise self._errors[index]  # what it had set by then depends on the machine
        return self._values.get(index, {})

    def run_once(self, index: int) -> None:
        """Run a statement for its effect, unless it has run. If it fails, it is passed over."""
        self._once(index, {})

    def run(self, index: int, known: dict[str, Any]) -> None:
        """Run one statement among the values that names have at its place in the file."""
        statement = self.statements[index]
        if index not in self._code:
            self._code[index] = compile_at(statement.text, statement.file, statement.line)
        shown = self._hide(self._rewritten)
        self.globals.update(known)
        self.running.append(index)
        try:
            exec(self._code[index], self.globals)
        finally:
            self.running.pop()
            self._values[index] = {
                name: self.globals.pop(name)
                for name in (*statement.binds, *statement.changes, *statement.touches)
                if name in self.globals
            }
            self._hide(self._rewritten)
            self.globals.update(shown)

    def failed_assignments(self) -> set[int]:
        """The statements that should have set a name, and raised. It may hold an older value."""
        return {index for index in self._errors if self.statements[index].binds}

    def _hide(self, names: set[str]) -> dict[str, Any]:
        return {name: self.globals.pop(name) for name in self.globals.keys() & names}

    def forget_values(self) -> None:
        """Have variables computed again. Definitions and imports stay."""
        self._hide(set(self.writers))
        for index in list(self._values):
            if self.statements[index].kind in ("value", "script"):
                del self._values[index]
                self._errors.pop(index, None)
