"""The student's program inside the sandbox: the names that checks ask for, loaded on demand.

The payload is made by `grader.loading.find_program`.
"""

import builtins
import importlib
import json
import linecache
import marshal
import os
import pkgutil
import sys
from contextlib import suppress
from functools import cached_property, partial
from importlib.util import MAGIC_NUMBER
from types import ModuleType
from typing import Any

from .course_names import TABLE_MODULE, CourseNames, SameNames
from .loading_imports import (
    NOTEBOOK_BUILTINS,
    NOTEBOOK_PACKAGES,
    USUAL_IMPORTS,
    Imports,
    without_waiting,
)
from .loading_in_order import EagerModule, StepCounter
from .loading_modules import ABSENT, Described, LazyModule
from .loading_paths import Paths, module_parts
from .own_tests import Trials

SELF = "__loading__"
"""Under this name the host reaches the namespace itself. It holds nothing secret."""
IN_LOOPS = (
    *("abs", "enumerate", "float", "int", "isinstance", "len", "list", "max", "min", "range"),
    *("reversed", "round", "sum", "zip"),
)
"""Copied among a module's globals. Builtins that are no plain dict are far slower to read."""
SHADOWING = ("math", "pylab")
"""Libraries that may not be loaded yet, and whose `import *` replaces some builtins."""


class Namespace:
    """Gives the student's definitions by name, and runs only the statements that they need."""

    module_type = LazyModule

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload
        self.own_files: set[str] = set()
        self.modules: dict[str, LazyModule] = {}
        self.paths = Paths(payload["modules"])
        self.stand_ins: dict[str, Any] = dict(NOTEBOOK_PACKAGES)
        """What the student's code gets in place of a package."""
        self._imports = USUAL_IMPORTS | payload["imports"]
        self._described: dict[str, Described] = {}
        self._guests: dict[str, ModuleType] = {}
        self._loaded: dict[str, Any] = {}
        self._adapted: dict[str, Any] = {}
        self._to_extend = list(payload["extensions"])
        self.members = payload["members"]
        self._to_rename = dict(self.members)
        self._seeking: set[tuple[str, str]] = set()
        self.names = SameNames()
        if TABLE_MODULE in payload["guest"]:
            self.names = CourseNames(self.guest(TABLE_MODULE).TABLE, payload["supplied"].values())
            self.payload = payload | {"members": self.names.with_our_members(payload["members"])}

    def get(self, name: str) -> object:
        """One of the assignment's names, or `module.name` in one of its guest modules."""
        first, *rest = name.split(".")
        value: Any
        if first == SELF:
            value = self
        elif first in self.payload["guest"] and first not in self.payload["names"]:
            value = self.guest(first)
        else:
            value = self._as_asked(self.names.function(first))
        for attribute in rest:
            value = getattr(value, self.names.member(value, attribute))
        return value

    def _as_asked(self, name: str) -> Any:
        if name not in self._adapted:
            value = self.renamed(name)
            if conventions := self.payload["conventions"]:
                value = self.guest(self.payload["adapter"]).adapt(name, value, conventions)
            self._adapted[name] = value
        return self._adapted[name]

    def renamed(self, name: str) -> Any:
        """The student's object, with what other files attach to it, and the assignment's names."""
        # All at once, since one class makes instances of another.
        while self._to_extend:
            with suppress(Exception):
                path, theirs = self._to_extend.pop()
                self.module(path).value(theirs)
        while self._to_rename:
            owner, members = self._to_rename.popitem()
            with suppress(Exception):
                _rename_members(self.original(owner), members)
        return self.original(name)

    def original(self, name: str) -> Any:
        """The student's own object for one of the assignment's names."""
        if name not in self._loaded:
            path, theirs = self.payload["names"].get(name) or (
                self.payload["homes"].get(name),
                name,
            )
            value = ABSENT if path is None else self.load(path, theirs)
            if value is ABSENT:
                raise NameError(f"name {name!r} is not defined")
            self._loaded[name] = value
        return self._loaded[name]

    def load(self, path: str, name: str) -> Any:
        """A name of one file, as it is graded."""
        if self.payload["in_order"] is not None:
            return self._in_order.load(path, name)
        return self.load_lazily(path, name)

    @cached_property
    def _in_order(self) -> "Namespace":
        """Graded code comes from there. The student's tests, which run many times, stay here."""
        return NamespaceInOrder(self)

    def on_import(self, path: str) -> None:
        """Hears that the student's code imports one of their files."""

    def load_lazily(self, path: str, name: str) -> Any:
        """A name of one file. A variable is computed by all the statements that touch it."""
        module = self.module(path)
        kinds = {module.statements[index].kind for index in module.writers.get(name, ())}
        before, module.with_script = module.with_script, "definition" not in kinds
        try:
            return self._own(path, name, at_end=True)
        finally:
            module.with_script = before

    def guest(self, name: str) -> ModuleType:
        """One of the assignment's modules. It finds this namespace in `__namespace__`."""
        if name not in self._guests:
            module = self._guests[name] = ModuleType(f"assignment_{name}")
            sys.modules[module.__name__] = module
            hooks = {**vars(builtins), "__import__": self._import_for_guest}
            hooks |= {} if name in self.payload["supplied"].values() else self.names.builtins()
            vars(module).update(__namespace__=self, __builtins__=hooks)
            source, compiled = self.payload["guest"][name]
            try:
                if compiled.startswith(MAGIC_NUMBER):
                    exec(marshal.loads(compiled[len(MAGIC_NUMBER) :]), vars(module))
                else:
                    exec(compile(source, f"<{name}>", "exec"), vars(module))
            except BaseException:
                del self._guests[name]  # so that each check is told the cause
                raise
        return self._guests[name]

    def _import_for_guest(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        if name in self.payload["guest"]:
            return self.guest(name)
        return __import__(name, *args, **kwargs)

    def described(self, path: str) -> Described:
        if path not in self._described:
            described = self._described[path] = Described(
                *json.loads(self.payload["modules"][path])
            )
            self.own_files.update(described.sources)
            for file, text in described.sources.items():
                lines = [line + "\n" for line in text.split("\n")]
                linecache.cache[file] = (len(text), None, lines, file)
        return self._described[path]

    def module(self, path: str) -> LazyModule:
        if path not in self.modules:
            described = self.described(path)
            name = "student." + ".".join(module_parts(path))
            module = self.module_type(name, described.statements, partial(self._global, path))
            self.modules[path] = module
            sys.modules[name] = module.module
            sys.modules.setdefault("student", ModuleType("student"))  # pickle imports it
            module.builtins["__import__"] = Imports(self, path)
            module.globals["__file__"] = os.path.abspath(path)  # noqa: PTH100 - pathlib is slow here
            module.globals["__getattr__"] = partial(self._attribute, path)
            module.builtins["globals"] = partial(self._all_globals, path)
            for spec in described.stars:
                for shadowed in self._starred_names(path, spec) & module.builtins.keys():
                    del module.builtins[shadowed]
            module.globals.update((n, module.builtins[n]) for n in IN_LOOPS if n in module.builtins)
            for first in described.first:
                self._global(path, first)
        return self.modules[path]

    def _starred_names(self, path: str, spec: str) -> set[str]:
        if (target := self.paths.locate(path, spec)) is not None:
            return set(self.module(target).writers)
        library = importlib.import_module(spec) if spec in SHADOWING else sys.modules.get(spec)
        return {name for name in dir(library) if not name.startswith("_")}

    # Finding a name

    def _global(self, path: str, name: str) -> Any:
        """What the code of a file gets when it reads `name`."""
        value = self.provided(path, name)
        if value is ABSENT:
            value = vars(builtins).get(name, ABSENT)
        if value is ABSENT and name in self._imports:
            usual = self._imports[name]
            value = self.stand_ins.get(usual.partition(".")[0]) or pkgutil.resolve_name(usual)
        if value is ABSENT:
            value = self.anywhere(path, name)
        if value is ABSENT:
            value = NOTEBOOK_BUILTINS.get(name, ABSENT)
        if value is not ABSENT and not (self._seeking and name in self.payload["graded"]):
            self.module(path).globals[name] = value
        return value

    def _all_globals(self, path: str) -> dict[str, Any]:
        """`globals()[name]` bypasses the look-up, so it is given every function and class."""
        module = self.module(path)
        for name in self.described(path).defines:
            if name not in module.globals:
                with suppress(Exception):
                    self._global(path, name)
        return module.globals

    def provided(self, path: str, name: str) -> Any:
        """A name that the file sets or imports. Any copy of a graded class gives the graded one."""
        home = self.payload["graded"].get(name)
        if home is not None and (home, name) not in self._seeking:
            return self.load(home, name)
        value = self._own(path, name)
        stars = self.described(path).stars
        if value is ABSENT and (path, "*" + name) not in self._seeking:
            self._seeking.add((path, "*" + name))
            try:
                for spec in reversed(stars):
                    if (value := self._starred(path, spec, name)) is not ABSENT:
                        break
            finally:
                self._seeking.discard((path, "*" + name))
        return value

    def _own(self, path: str, name: str, at_end: bool = False) -> Any:
        outermost = (path, name) not in self._seeking
        self._seeking.add((path, name))
        try:
            return self.module(path).value(name, at_end)
        finally:
            if outermost:
                self._seeking.discard((path, name))

    def _starred(self, path: str, spec: str, name: str) -> Any:
        if (target := self.paths.locate(path, spec)) is not None:
            return self.provided(target, name)
        if name in self.payload["homes"] and spec not in sys.modules:
            return ABSENT
        try:
            return getattr(importlib.import_module(spec), name, ABSENT)
        except (ImportError, TypeError):
            return ABSENT

    def anywhere(self, importer: str, name: str) -> Any:
        """A definition that is not where the student's code looks for it, or that we supply."""
        home = self.payload["homes"].get(name)
        if name in self.described(importer).defines:
            return self.provided(importer, name)
        if home is not None:
            nearby = ABSENT if (importer, name) in self._seeking else self.provided(importer, name)
            return self.provided(home, name) if nearby is ABSENT else nearby
        if name in self.payload["supplied"]:
            return getattr(self.guest(self.payload["supplied"][name]), name)
        return ABSENT

    def _attribute(self, path: str, name: str) -> Any:
        if name.startswith("__") or (value := self.provided(path, name)) is ABSENT:
            raise AttributeError(f"{path} has no {name!r}")
        return value

    @cached_property
    def tests(self) -> Trials:
        return Trials(self)

    @cached_property
    def whole_run(self) -> Any:
        from .whole_run import whole_run_in  # only a marker's "Run it" needs it

        return whole_run_in(self)


class NamespaceInOrder(Namespace):
    """Runs each file from top to bottom, when it is first needed or imported."""

    module_type = EagerModule

    def __init__(self, outer: Namespace) -> None:
        super().__init__(outer.payload | {"members": outer.members})
        self.own_files, self._guests = outer.own_files, outer._guests
        self.stand_ins |= without_waiting()
        self._counter = StepCounter(self.own_files)
        self._started: set[str] = set()

    def load(self, path: str, name: str) -> Any:
        if not self._started:
            # Later names build on earlier ones, so theirs is the file that the student runs.
            for main, _ in self.payload["names"].values():
                self._run(main, as_main=True)
        self._run(path, as_main=True)
        return self.module(path).value(name)

    def on_import(self, path: str) -> None:
        self._run(path, as_main=False)

    def provided(self, path: str, name: str) -> Any:
        self.on_import(path)
        return super().provided(path, name)

    def _run(self, path: str, as_main: bool) -> None:
        if path in self._started:
            return
        self._started.add(path)
        described, module = self.described(path), self.module(path)
        assert isinstance(module, EagerModule)
        for spec in described.stars:
            if (starred := self.paths.locate(path, spec)) is not None:
                self.on_import(starred)
        left_out = {*self.payload["in_order"][path], *(() if as_main else described.in_main)}
        module.run_all(left_out, self._counter)


def _rename_members(cls: type, members: dict[str, str]) -> None:
    """Make the assignment's member names stand for the student's."""
    for ours, theirs in members.items():

        def read(self: object, theirs: str = theirs) -> Any:
            return getattr(self, theirs)

        def write(self: object, value: object, theirs: str = theirs) -> None:
            setattr(self, theirs, value)

        setattr(cls, ours, property(read, write))
