"""Which of a student's files an import means. The host and the sandbox must agree on it."""

import re
from collections.abc import Iterable
from os.path import commonprefix


def module_parts(path: str) -> list[str]:
    """`Src/Ma couche.py` gives `src`, `ma_couche`: Windows and macOS ignore letter case."""
    parts = re.sub(r"[ -]", "_", path.casefold()).rpartition(".")[0].split("/")
    return parts[:-1] if parts[-1] == "__init__" else parts


def import_parts(spec: str) -> list[str]:
    """The same for what follows `import` or `from`, where a stray `.py` is forgiven."""
    return spec.casefold().removesuffix(".py").strip(".").split(".")


class Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self._named: dict[str, list[str]] = {}
        self.folders: set[str] = set()
        for path in paths:
            parts = module_parts(path)
            self._named.setdefault(parts[-1] if parts else "", []).append(path)
            self.folders.update(parts[:-1])

    def locate(self, importer: str, spec: str) -> str | None:
        """The file of that name that matches most of `spec`, and then the nearest."""
        wanted = import_parts(spec)
        dots = len(spec) - len(spec.lstrip("."))
        folder = importer.split("/")[: -max(dots, 1)]
        if not spec.strip("."):
            package = "/".join([*folder, "__init__.py"])
            wanted = module_parts(package) or [""]
            return package if package in self._named.get(wanted[-1], ()) else None

        def rank(path: str) -> tuple[object, ...]:
            place = path.split("/")[:-1]
            return (
                path == importer,
                -len(commonprefix([module_parts(path)[::-1], wanted[::-1]])),
                -len(commonprefix([place, folder])),
                len(place),
                not path.endswith(".py"),
                path,
            )

        return min(self._named.get(wanted[-1], ()), key=rank, default=None)
