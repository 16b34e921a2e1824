"""What the helpers of `loading.Namespace` may ask of it, without importing it in a circle."""

from types import ModuleType
from typing import Any, Protocol

from .loading_modules import Described, LazyModule
from .loading_paths import Paths


class StudentCode(Protocol):
    payload: dict[str, Any]
    paths: Paths
    own_files: set[str]
    modules: dict[str, LazyModule]
    stand_ins: dict[str, Any]

    def described(self, path: str) -> Described: ...

    def module(self, path: str) -> LazyModule: ...

    def guest(self, name: str) -> ModuleType: ...

    def provided(self, path: str, name: str) -> Any: ...

    def anywhere(self, importer: str, name: str) -> Any: ...

    def load_lazily(self, path: str, name: str) -> Any: ...

    def on_import(self, path: str) -> None: ...
