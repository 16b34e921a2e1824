"""`extends`: the chain of folders that an assignment is made of, and their merged settings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from grader.assignment.folders import SETTINGS_FILE, bundled_names
from grader.errors import UserError
from grader.settings import Settings
from grader.settings.names import NAMES, with_flat_names
from grader.settings.reading import Tables, checked, place_in, read_tables, table_at
from grader.settings.schema import conformed
from grader.support.paths import bundled, located

EXTENDS = "extends"
REFERENCE = "reference"
"""The setting, and the folder where a merged assignment keeps its reference."""
ONLY_PART = "code"
"""The part of an assignment that declares none."""


@dataclass(frozen=True)
class Layer:
    """One folder of the chain."""

    folder: Path
    own: Tables
    """Its assignment.toml, as written."""
    merged: Tables
    """With all that it inherits. A path that leaves its folder has been made absolute."""

    @property
    def reference(self) -> Path:
        return Path(self.folder, self.own.get(REFERENCE, REFERENCE)).resolve()


def layers_of(folder: Path, below: Sequence[Path] = (), lenient: bool = False) -> list[Layer]:
    """The folder's layer, then that of the assignment which it extends, and so on.

    With `lenient`, its faulty values are left out, so that what is wrong in the rest can be told.
    """
    file = folder / SETTINGS_FILE
    folder = folder.resolve()
    own = read_tables(file)
    parents: list[Layer] = []
    if key := misspelt_extends(own):
        raise UserError(
            f"{place_in(file, [key])}: there is no key `{key}`. Did you mean `{EXTENDS}`?"
        )
    if EXTENDS in own:
        parent = _parent(file, own[EXTENDS])
        chain = [*below, folder]
        if parent in chain:
            circle = " extends ".join(map(str, [*chain[chain.index(parent) :], parent]))
            raise UserError(
                f"{place_in(file, [EXTENDS])}: this goes round in a circle: {circle}. "
                "Have one of them extend a bundled assignment, or nothing."
            )
        parents = layers_of(parent, chain)

    def inheriting(own: Tables) -> Tables:
        tables = {key: value for key, value in with_flat_names(own).items() if key != EXTENDS}
        return _with_defaults(on_top(parents[0].merged, tables) if parents else tables, folder)

    for fault in conformed(inheriting(own), Settings)[1] if lenient else ():
        own = _without_value(own, fault.keys)
    merged = checked(file, inheriting(own), Settings)
    if parents or below or merged.get(NAMES):
        merged = _anchored(merged, [folder, *(parent.folder for parent in parents)])
    return [Layer(folder, own, merged), *parents]


def misspelt_extends(tables: Tables) -> str | None:
    """Nothing else can be said of such a folder, since all that it inherits seems to be missing."""
    near = (key for key in tables if get_close_matches(key.lower(), [EXTENDS], cutoff=0.75))
    return None if EXTENDS in tables else next(near, None)


def _without_value(tables: Tables, keys: Sequence[str]) -> Tables:
    """A whole table stays: other settings may lean on it, and would then seem to be wrong."""
    if not keys or keys[0] not in tables:
        return tables
    if isinstance(inner := tables[keys[0]], dict):
        return tables | {keys[0]: _without_value(inner, keys[1:])}
    return {key: value for key, value in tables.items() if key != keys[0]}


def on_top(inherited: Tables, own: Tables) -> Tables:
    """Tables are merged key by key, at any depth. Any other value, a list too, is replaced."""
    merged = dict(inherited)
    for key, value in own.items():
        both = isinstance(value, dict) and isinstance(inherited.get(key), dict)
        merged[key] = on_top(inherited[key], value) if both else value
    return merged


def place_of_setting(layers: Sequence[Layer], keys: Sequence[str]) -> str:
    """The file and the line that gave a setting its value."""
    setting = (layer for layer in layers if table_at(layer.own, keys) is not None)
    return place_in(next(setting, layers[0]).folder / SETTINGS_FILE, keys)


def _with_defaults(tables: Tables, folder: Path) -> Tables:
    """Fill in the settings whose default depends on another, or on the folder."""
    tables = {"name": folder.name, "parts": {ONLY_PART: {"points": 100}}} | tables
    tables.setdefault("title", str(tables["name"]))
    if isinstance(parts := tables["parts"], dict):
        tables["parts"] = {
            name: {"title": _as_a_title(name)} | part if isinstance(part, dict) else part
            for name, part in parts.items()
        }
    return tables


def _as_a_title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("-", " ").replace("_", " ")


def _parent(file: Path, name: Any) -> Path:
    if isinstance(name, str) and name in bundled_names():
        return (bundled("assignments") / name).resolve()
    if isinstance(name, str) and name and (located(file.parent, name) / SETTINGS_FILE).is_file():
        return located(file.parent, name).resolve()
    raise UserError(
        f"{place_in(file, [EXTENDS])}: there is no assignment {name!r} to extend. Give one of "
        f"{', '.join(bundled_names())}, or the way from this folder to one that holds "
        f"{SETTINGS_FILE}."
    )


def _anchored(tables: Tables, folders: Sequence[Path]) -> Tables:
    """Rewrite the paths of data so that they hold from the merged folder, which lies elsewhere."""

    def anchored(entry: str) -> str:
        path = Path(os.path.normpath(located(folders[0], entry)))
        for folder in folders:
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
        return entry if entry.startswith(("~", "/")) else str(path)

    changes: Tables = {}
    if data := table_at(tables, ["sandbox", "data"]):
        changes["sandbox"] = {"data": list(map(anchored, data))}
    for name in tables["parts"]:
        if places := table_at(tables, ["parts", name, "requires", "data_from"]):
            requires = {"data_from": list(map(anchored, places))}
            changes.setdefault("parts", {})[name] = {"requires": requires}
    return on_top(tables, changes)
