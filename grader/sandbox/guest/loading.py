"""The student's program inside the sandbox: the names that checks ask for, loaded on demand.

The payload is made by `grader.loading.find_program`.
"""

import builtins
import importlib
import linecache
import pkgutil
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from .loading_modules import ABSENT, LazyModule
from .loading_paths import Paths, import_parts, module_parts

SELF = "__loading__"
"""Under this name the host reaches the namespace itself. It holds nothing secret."""


class Namespace:
    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload
        self.own_files: set[str] = set(payload["sources"])
        self.modules: dict[str, LazyModule] = {}
        self._paths = Paths(payload["modules"])
        self._guests: dict[str, ModuleType] = {}
        self._loaded: dict[str, Any] = {}
        self._adapted: dict[str, Any] = {}
        self._seeking: set[tuple[str, str]] = set()
        for file, text in payload["sources"].items():
            lines = [line + "\n" for line in text.split("\n")]
            linecache.cache[file] = (len(text), None, lines, file)

    def get(self, name: str) -> object:
        """One of the assignment's names, or `module.name` in one of its guest modules."""
        first, *rest = name.split(".")
        value: Any
        if first == SELF:
            value = self
        elif first in self.payload["guest"] and first not in self.payload["names"]:
            value = self.guest(first)
        else:
            value = self._as_asked(first)
        for attribute in rest:
            value = getattr(value, attribute)
        return value

    def _as_asked(self, name: str) -> Any:
        if name not in self._adapted:
            # Members are renamed in place, so one class must not be used before the others are.
            renamed = self.payload["members"]
            for owner in list(renamed):
                _rename_members(self.original(owner), renamed[owner])
            value = self.original(name)
            if self.payload["conventions"]:
                value = self.guest(self.payload["adapter"]).adapt(name, value)
            self._adapted[name] = value
        return self._adapted[name]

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
        """A name of one file. A variable is computed by all the statements that touch it."""
        module = self.module(path)
        kinds = {module.statements[index].kind for index in module.writers.get(name, ())}
        before, module.with_script = module.with_script, "definition" not in kinds
        try:
            return self._own(path, name)
        finally:
            module.with_script = before

    def guest(self, name: str) -> ModuleType:
        """One of the assignment's modules. It finds this namespace in `__namespace__`."""
        if name not in self._guests:
            module = self._guests[name] = ModuleType(f"assignment_{name}")
            sys.modules[module.__name__] = module
            hooks = {**vars(builtins), "__import__": self._import_for_guest}
            vars(module).update(__namespace__=self, __builtins__=hooks)
            exec(compile(self.payload["guest"][name], f"<{name}>", "exec"), vars(module))
        return self._guests[name]

    def _import_for_guest(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        if name in self.payload["guest"]:
            return self.guest(name)
        return __import__(name, *args, **kwargs)

    def module(self, path: str) -> LazyModule:
        if path not in self.modules:
            described = self.payload["modules"].get(path, {"statements": (), "first": ()})
            name = "student." + ".".join(module_parts(path))
            module = LazyModule(name, described["statements"], partial(self._global, path))
            self.modules[path] = module
            sys.modules[name] = module.module
            module.builtins["__import__"] = partial(self._import, path)
            module.globals["__file__"] = str(Path(path).absolute())
            module.globals["__getattr__"] = partial(self._attribute, path, None)
            for spec in described.get("stars", ()):
                for shadowed in self._starred_names(path, spec) & module.builtins.keys():
                    del module.builtins[shadowed]
            for first in described["first"]:
                self._global(path, first)
        return self.modules[path]

    def _starred_names(self, path: str, spec: str) -> set[str]:
        if (target := self._paths.locate(path, spec)) is not None:
            return set(self.module(target).writers)
        library = importlib.import_module(spec) if spec == "math" else sys.modules.get(spec)
        return {name for name in dir(library) if not name.startswith("_")}

    # Finding a name

    def _global(self, path: str, name: str) -> Any:
        """What the code of a file gets when it reads `name`."""
        value = self._provided(path, name)
        if value is ABSENT:
            value = vars(builtins).get(name, ABSENT)
        if value is ABSENT and name in self.payload["imports"]:
            value = pkgutil.resolve_name(self.payload["imports"][name])
        if value is ABSENT:
            value = self._anywhere(path, name)
        if value is not ABSENT and name not in self.payload["graded"]:
            self.module(path).globals[name] = value
        return value

    def _provided(self, path: str, name: str) -> Any:
        """A name that the file sets or imports. Any copy of a graded class gives the graded one."""
        home = self.payload["graded"].get(name, path)
        if home != path and (home, name) not in self._seeking:
            return self._own(home, name)
        value = self._own(path, name)
        stars = self.payload["modules"].get(path, {}).get("stars", ())
        if value is ABSENT and (path, "*" + name) not in self._seeking:
            self._seeking.add((path, "*" + name))
            try:
                for spec in reversed(stars):
                    if (value := self._starred(path, spec, name)) is not ABSENT:
                        break
            finally:
                self._seeking.discard((path, "*" + name))
        return value

    def _own(self, path: str, name: str) -> Any:
        outermost = (path, name) not in self._seeking
        self._seeking.add((path, name))
        try:
            return self.module(path).value(name)
        finally:
            if outermost:
                self._seeking.discard((path, name))

    def _starred(self, path: str, spec: str, name: str) -> Any:
        if (target := self._paths.locate(path, spec)) is not None:
            return self._provided(target, name)
        if name in self.payload["homes"] and spec not in sys.modules:
            return ABSENT
        try:
            return getattr(importlib.import_module(spec), name, ABSENT)
        except (ImportError, TypeError):
            return ABSENT

    def _anywhere(self, importer: str, name: str) -> Any:
        """A definition that is not where the student's code looks for it, or that we supply."""
        described = self.payload["modules"].get(importer, {})
        home = importer if name in described.get("defines", ()) else self.payload["homes"].get(name)
        if home is not None:
            return self._provided(home, name)
        if name in self.payload["supplied"]:
            return getattr(self.guest(self.payload["supplied"][name]), name)
        return ABSENT

    # Imports

    def _attribute(self, importer: str, spec: str | None, name: str) -> Any:
        """`name` in the module `spec` as `importer` sees it, or in `importer` itself."""
        if name.startswith("__"):
            raise AttributeError(name)
        path = importer if spec is None else self._paths.locate(importer, spec)
        value = ABSENT if path is None else self._provided(path, name)
        inner = f"{spec or ''}{'' if (spec or '').endswith('.') else '.'}{name}"
        if value is ABSENT and name not in self.payload["homes"] and self._is_own(importer, inner):
            value = self._view(importer, inner)
        if value is ABSENT:
            value = self._anywhere(importer, name)
        if value is ABSENT:
            raise AttributeError(f"module {spec or importer!r} has no attribute {name!r}")
        return value

    def _is_own(self, importer: str, spec: str) -> bool:
        last = import_parts(spec)[-1]
        known = last in self._paths.folders or last in self.payload["supplied"].values()
        return known or self._paths.locate(importer, spec) is not None

    def _view(self, importer: str, spec: str) -> ModuleType:
        view = ModuleType(spec)
        vars(view)["__getattr__"] = partial(self._attribute, importer, spec)
        return view

    def _import(
        self,
        importer: str,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        spec, top = "." * level + name, name.partition(".")[0]
        if not level and _is_installed(top) and not self._shadows(importer, spec, fromlist or ()):
            return __import__(name, fromlist=fromlist or ())
        if fromlist:
            view = self._view(importer, spec)
            if self._is_own(importer, spec) or all(hasattr(view, each) for each in fromlist):
                return view
        elif self._is_own(importer, spec):
            return self._view(importer, top)
        raise ModuleNotFoundError(f"No module named {spec!r}", name=name)

    def _shadows(self, importer: str, spec: str, names: Sequence[str]) -> bool:
        """Whether a file such as `code.py` or `test/util.py` is meant, and not Python's own."""
        path, parts = self._paths.locate(importer, spec), import_parts(spec)
        if path is None or path == importer or module_parts(path)[-len(parts) :] != parts:
            return False
        return any(name in self.payload["modules"][path]["defines"] for name in names)

    def call(self, function: str, *args: Any) -> Any:
        """Run `module.function(namespace, *args)` of the engine's guest package."""
        module, _, name = function.rpartition(".")
        return getattr(importlib.import_module(f".{module}", __package__), name)(self, *args)


def _is_installed(package: str) -> bool:
    if package in sys.modules:
        return True
    spec = find_spec(package)
    # A folder or file of the student's that lies in the working folder is no package.
    return bool(spec and spec.origin and Path(spec.origin).parent != Path.cwd())


def _rename_members(cls: type, members: dict[str, str]) -> None:
    """Make the assignment's member names stand for the student's."""
    for ours, theirs in members.items():

        def read(self: object, theirs: str = theirs) -> Any:
            return getattr(self, theirs)

        def write(self: object, value: object, theirs: str = theirs) -> None:
            setattr(self, theirs, value)

        setattr(cls, ours, property(read, write))
