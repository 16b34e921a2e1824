"""An assignment's checks, probes and mistakes: found, validated and put in order."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from grader.assignment import SETTINGS_FILE, Assignment
from grader.errors import UserError
from grader.judge.checks import Check, check_of, place_of
from grader.judge.modules import import_files
from grader.judge.probes import Probe
from grader.results import CheckInfo


@dataclass(frozen=True)
class Suite:
    modules: dict[Path, ModuleType]
    checks: dict[str, Check]
    """In the order in which they run."""
    probes: tuple[Probe, ...]

    @property
    def infos(self) -> tuple[CheckInfo, ...]:
        return tuple(check.info for check in self.checks.values())

    def select(self, parts: Collection[str], public_only: bool) -> list[Check]:
        """The checks of these parts, and those that they need."""
        wanted: set[str] = set()
        for info in reversed(self.infos):
            if info.id in wanted or (info.part in parts and (info.public or not public_only)):
                wanted |= {info.id, *info.needs}
        return [check for name, check in self.checks.items() if name in wanted]


def load_suite(assignment: Assignment) -> Suite:
    folder = assignment.folder
    files = [f for side in ("public", "hidden") for f in sorted(folder.glob(f"{side}/test_*.py"))]
    modules = import_files(folder, [*files, *folder.glob("probes.py")])
    probes = modules.pop(folder / "probes.py", None)

    found: dict[str, Check] = {}
    for module in modules.values():
        for name, function in vars(module).items():
            ours = inspect.isfunction(function) and function.__module__ == module.__name__
            if ours and name.startswith("test_"):
                if not hasattr(function, "check"):
                    raise UserError(f"{place_of(function)}: put @check(…) above {name}.")
                _add(check_of(function), found, assignment)
    if not found:
        raise UserError(f"{folder} has no check: write them in public/ or hidden/, as test_*.py.")
    return Suite(
        modules,
        _in_order(found, list(assignment.settings.parts)),
        _probes_of(probes) if probes else (),
    )


def _probes_of(module: ModuleType) -> tuple[Probe, ...]:
    """Those that it lists in `PROBES`, or else all that it defines."""
    items = getattr(module, "PROBES", vars(module).values())
    return tuple(item for item in items if isinstance(item, Probe))


def _add(check: Check, found: dict[str, Check], assignment: Assignment) -> None:
    info = check.info
    if info.part not in assignment.settings.parts:
        raise UserError(
            f"{check.where}: there is no part '{info.part}' in {SETTINGS_FILE}. "
            f"Choose among {', '.join(assignment.settings.parts)}."
        )
    if info.id in found:
        raise UserError(
            f"{check.where}: rename this check, as {found[info.id].where} has its name."
        )
    found[info.id] = check


def _in_order(found: dict[str, Check], parts: list[str]) -> dict[str, Check]:
    """Part by part, public first, and each check after those that it needs."""
    ordered: dict[str, Check] = {}

    def place(check: Check) -> None:
        for name in check.info.needs:
            if name not in found or (check.info.public and not found[name].info.public):
                raise UserError(f"{check.where}: it needs test_{name}, which is hidden or absent.")
            place(found[name])
        ordered.setdefault(check.info.id, check)

    for check in sorted(found.values(), key=lambda check: parts.index(check.info.part)):
        place(check)
    return ordered
