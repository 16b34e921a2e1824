"""The imports of one of a student's files: their own files are found wherever they lie."""

import dis
import importlib
import importlib.util
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from .loading_modules import ABSENT
from .loading_paths import import_parts, module_parts
from .loading_protocol import StudentCode

USUAL_IMPORTS = {
    "np": "numpy",
    "plt": "matplotlib.pyplot",
    "pd": "pandas",
    "tqdm": "tqdm:tqdm",
    **{name: name for name in ("numpy", "math", "random", "time", "copy", "os", "sys")},
    **{name: name for name in ("itertools", "functools", "warnings", "unittest", "pytest")},
    **{name: f"dataclasses:{name}" for name in ("dataclass", "field")},
    **{name: f"abc:{name}" for name in ("ABC", "abstractmethod")},
    **{name: f"collections:{name}" for name in ("defaultdict", "namedtuple")},
    "deepcopy": "copy:deepcopy",
}
"""Supplied when a student forgets them: `module` or `module:name`."""


def altered(module: ModuleType, **changes: object) -> ModuleType:
    """A library as the student's code sees it. The library itself stays as it is."""
    copy = ModuleType(module.__name__)
    vars(copy).update(changes, __getattr__=partial(getattr, module))
    return copy


class Inert:
    """Stands for a library that only shows things: it accepts any use, and does nothing."""

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> "Inert":
        return self

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *args: object) -> None:
        """Exceptions go through."""

    def __iter__(self) -> Iterator["Inert"]:
        # `fig, (left, right) = plt.subplots(…)` needs exactly as many items as it has names.
        frame = sys._getframe(1)
        operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 32))


def without_waiting() -> dict[str, Any]:
    """Stand-ins under which a demonstration neither draws nor sleeps."""
    return {"matplotlib": Inert(), "seaborn": Inert(), "time": altered(time, sleep=lambda _: None)}


NOTEBOOK_PACKAGES = dict.fromkeys(("IPython", "ipywidgets"), Inert())
NOTEBOOK_BUILTINS = dict.fromkeys(("display", "get_ipython"), Inert())
"""What Jupyter gives a notebook's code. There is no screen here to show anything on."""


class Missing:
    """A package that is not there, and says so only when something in it is called."""

    def __init__(self, spec: str) -> None:
        self.__spec = spec

    def __getattr__(self, name: str) -> "Missing":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise ModuleNotFoundError(f"No module named {self.__spec!r}", name=self.__spec)


class Imports:
    """Stands for `__import__` in the file `importer`."""

    def __init__(self, namespace: StudentCode, importer: str) -> None:
        self.namespace = namespace
        self.payload = namespace.payload
        self.paths = namespace.paths
        self.importer = importer

    def __call__(
        self,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        spec, top, names = "." * level + name, name.partition(".")[0], fromlist or ()
        if top in self.namespace.stand_ins:
            return self.namespace.stand_ins[top]
        if top == "importlib" and (not names or name in ("importlib", "importlib.util")):
            return self._importlib(name if names else top)
        if not level and _is_installed(top) and not self._shadows(spec, names):
            # The progress bar for notebooks needs Jupyter's widgets.
            return __import__(
                "tqdm.auto" if names and name == "tqdm.notebook" else name, fromlist=names
            )
        view = self._view(spec)
        if not names and self._is_own(spec):
            return self._packages_down_to(name, view)
        if not names:
            view = self._view(top)
        if self._is_own(spec) or (names and all(hasattr(view, each) for each in names)):
            return view
        missing = Missing(spec)
        # A function that cannot be catching the error may not use the package at all.
        caller = sys._getframe(1).f_code
        return missing() if caller.co_name == "<module>" or caller.co_exceptiontable else missing

    def _attribute(self, spec: str, path: str | None, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = ABSENT if path is None else self.namespace.provided(path, name)
        inner = spec + name if spec.endswith(".") else f"{spec}.{name}"
        if value is ABSENT and name not in self.payload["homes"] and self._is_own(inner):
            value = self._view(inner)
        if value is ABSENT:
            value = self.namespace.anywhere(self.importer, name)
        if value is ABSENT:
            raise AttributeError(f"module {spec!r} has no attribute {name!r}")
        return value

    def _packages_down_to(self, name: str, view: ModuleType) -> ModuleType:
        """What `import a.b.c` binds to `a`, whether or not the hand-in has such folders."""
        package, _, last = name.rpartition(".")
        if not package:
            return view
        parent = self._view(package)
        setattr(parent, last, view)
        return self._packages_down_to(package, parent)

    def _is_own(self, spec: str) -> bool:
        last = import_parts(spec)[-1]
        known = last in self.paths.folders or last in self.payload["supplied"].values()
        return known or self.paths.locate(self.importer, spec) is not None

    def _view(self, spec: str, path: str | None = None) -> ModuleType:
        view = ModuleType(spec)
        path = path or self.paths.locate(self.importer, spec)
        if path is not None:
            self.namespace.on_import(path)
        vars(view)["__getattr__"] = partial(self._attribute, spec, path)
        return view

    def _shadows(self, spec: str, names: Sequence[str]) -> bool:
        """Whether a file such as `code.py` or `test/util.py` is meant, and not Python's own."""
        path, parts = self.paths.locate(self.importer, spec), import_parts(spec)
        if path is None or path == self.importer or module_parts(path)[-len(parts) :] != parts:
            return False
        defines = self.namespace.described(path).defines
        if names:
            return any(name in defines for name in names)
        return any(name in defines for name in self.payload["graded"])

    def _importlib(self, name: str) -> ModuleType:
        """Students reach for importlib when a file's name is no Python name: `2.1 work.py`."""

        def import_module(name: str, package: str | None = None) -> Any:
            own = self._is_own(name) and not _is_installed(name.partition(".")[0])
            return self._view(name) if own else importlib.import_module(name, package)

        def from_file(name: str, location: object, **_: object) -> ModuleSpec:
            view = self._view(name, self.paths.named(self.importer, str(location)))
            loader: Any = SimpleNamespace(create_module=lambda _: view, exec_module=id)
            return ModuleSpec(name, loader)

        util = altered(importlib.util, spec_from_file_location=from_file)
        top = altered(importlib, util=util, import_module=import_module, reload=lambda same: same)
        return top if name == "importlib" else util


def _is_installed(package: str) -> bool:
    if package in sys.modules:
        return True
    spec = importlib.util.find_spec(package) if package else None
    # A student may have put the working folder, which can hold their files, on the path.
    return bool(spec and spec.origin and Path(spec.origin).parent != Path.cwd())
