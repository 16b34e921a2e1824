"""Which of a student's files an import means. The host and the sandbox must agree on it."""

from collections.abc import Iterable
from itertools import takewhile


def module_parts(path: str) -> list[str]:
    """`Src/My work.py` gives `src`, `my_work`: Windows and macOS ignore letter case."""
    parts = path.casefold().replace(" ", "_").replace("-", "_").rpartition(".")[0].split("/")
    return parts[:-1] if parts[-1] == "__init__" else parts


def import_parts(spec: str) -> list[str]:
    """The same for what follows `import` or `from`, where a stray `.py` is forgiven."""
    return spec.casefold().removesuffix(".py").strip(".").split(".")


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


class Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self._named: dict[str, list[str]] = {}
        self.folders: set[str] = set()
        for path in paths:
            parts = module_parts(path)
            self._named.setdefault(parts[-1] if parts else "", []).append(path)
            self.folders.update(parts[:-1])

    def locate(self, importer: str, spec: str) -> str | None:
        """The file that an import means, whatever folders it names."""
        wanted = import_parts(spec)
        dots = len(spec) - len(spec.lstrip("."))
        folder = importer.split("/")[: -max(dots, 1)]
        if not spec.strip("."):
            package = "/".join([*folder, "__init__.py"])
            wanted = module_parts(package) or [""]
            return package if package in self._named.get(wanted[-1], ()) else None
        whole = self._nearest(importer, folder, module_parts(f"{spec}.py"))
        return self._nearest(importer, folder, wanted) or whole

    def named(self, importer: str, location: str) -> str | None:
        """The file that a path on the student's own computer means."""
        parts = module_parts(location.replace("\\", "/")) or [""]
        return self._nearest(importer, importer.split("/")[:-1], parts)

    def _nearest(self, importer: str, folder: list[str], wanted: list[str]) -> str | None:
        """Of the files of that name, the one that matches most folders, and then the nearest."""

        def rank(path: str) -> tuple[object, ...]:
            place = path.split("/")[:-1]
            return (
                path == importer,
                -_shared(module_parts(path)[::-1], wanted[::-1]),
                -_shared(place, folder),
                len(place),
                not path.endswith(".py"),
                path,
            )

        return min(self._named.get(wanted[-1] if wanted else "", ()), key=rank, default=None)
