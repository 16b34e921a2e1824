"""Reads `[names]`, and refuses a name that stands for nothing or that cannot work."""

import builtins
import difflib
import keyword
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from grader.assignment.folders import SETTINGS_FILE
from grader.assignment.layers import Layer
from grader.assignment.names.name_table import CONSTRUCTOR, NameTable
from grader.assignment.names.outline import Outline
from grader.settings.names import NAMES, entries_of
from grader.settings.reading import place_in, refuse

MAX_LENGTH = 80
CALL = "__call__"
"""The one special name that a method can be given."""


class Named(NamedTuple):
    """Something that has a name. No two of one kind and owner can share it."""

    kind: Literal["file", "global", "member", "argument"]
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Entry(NamedTuple):
    """One line of the table."""

    layer: Layer
    keys: tuple[str, ...]
    """As TOML nests them."""
    new: str

    @property
    def path(self) -> list[str]:
        return [part.strip() for part in ".".join(self.keys).removesuffix("()").split(".")]

    def refusal(self, why: str) -> str:
        return f"{place_in(self.layer.folder / SETTINGS_FILE, [NAMES, *self.keys])}: {why}."


def read_table(layers: Sequence[Layer], outline: Outline) -> NameTable:
    """The tables of all the layers as one. Every error in them is reported at once.

    A key may spell a name as the assignment does, or as a layer below has changed it. A class may
    also go by its new name. Within a layer, the key with more parts wins.
    """
    everything = list(_everything(outline))
    chosen: dict[Named, Entry] = {}
    errors = []
    for layer in reversed(layers):
        entries = [Entry(layer, *each) for each in entries_of(layer.own.get(NAMES, {}))]
        inherited = {named: entry.new for named, entry in chosen.items()}
        for entry in sorted(entries, key=lambda entry: len(entry.path)):
            so_far = {named: each.new for named, each in chosen.items()}
            meant = (
                _meant(entry.path, everything, {}, {})
                or _meant(entry.path, everything, inherited, inherited)
                or _meant(entry.path, everything, {}, so_far)
                or _meant(entry.path, everything, inherited, so_far)
            )
            if not meant and _meant(entry.new.split("."), everything, {}, {}):
                swapped = f'"{entry.new}" = "{".".join(entry.path)}"'
                errors.append(entry.refusal(f"the assignment's name goes on the left: {swapped}"))
            elif not meant:
                errors.append(entry.refusal(_unknown(entry.path, everything)))
            chosen |= {named: entry._replace(new=_tidied(entry.new, named)) for named in meant}
    new = {named: chosen[named].new if named in chosen else named.name for named in everything}
    for named, entry in chosen.items():
        if entry.new != named.name and (why := _objection(named, new, outline)):
            errors.append(entry.refusal(f"`{named}` cannot be called `{entry.new}`: {why}"))
    refuse(errors)
    return _table(new, outline)


def _everything(outline: Outline) -> Iterator[Named]:
    yield from (Named("global", "", name) for name in (*outline.classes, *outline.functions))
    yield from (Named("file", "", name) for name in outline.files)
    for owner, members in outline.classes.items():
        yield from (Named("member", owner, name) for name in members)
    for owner, arguments in outline.arguments.items():
        yield from (Named("argument", owner, name) for name in arguments)


def _meant(
    path: list[str], everything: list[Named], also: Mapping[Named, str], owners: Mapping[Named, str]
) -> list[Named]:
    """What a key stands for. `also` has other spellings of its last part, `owners` of the rest."""
    second = {str(named): new for named, new in owners.items() if named.kind != "argument"}

    def is_spelt(named: Named, skipped: Sequence[int]) -> bool:
        parts = str(named).split(".")
        spellings = [{part, second.get(".".join(parts[: n + 1]))} for n, part in enumerate(parts)]
        spellings[-1] = {named.name, also.get(named)}
        kept = [each for n, each in enumerate(spellings) if n not in skipped]
        return len(kept) == len(path) and all(p in s for p, s in zip(path, kept, strict=True))

    def is_file(named: Named) -> bool:
        names = (named.name, also.get(named, named.name))
        return any(".".join(path) in (name, name.removesuffix(".py")) for name in names)

    code = [named for named in everything if named.kind != "file"]
    whole = [named for named in code if is_spelt(named, ())]
    # `Class.name` is the constructor's argument too.
    whole += [n for n in code if n.owner.endswith(f".{CONSTRUCTOR}") and is_spelt(n, (1,))]
    files = [named for named in everything if named.kind == "file" and is_file(named)]
    anywhere = [n for n in code if any(is_spelt(n, range(count)) for count in (1, 2))]
    return whole or files or anywhere


def _unknown(path: list[str], everything: list[Named]) -> str:
    key = ".".join(path)
    keys = {str(named).replace(f".{CONSTRUCTOR}", ""): named for named in everything}
    siblings = [n.name for k, n in keys.items() if path[:-1] and k.split(".")[:-1] == path[:-1]]
    if siblings:
        near = [".".join([*path[:-1], n]) for n in difflib.get_close_matches(path[-1], siblings)]
    else:
        near = difflib.get_close_matches(key, [*keys, *(n.name for n in everything)])
    if near:
        return f"the assignment has no `{key}`. Did you mean `{near[0]}`? Its name goes on the left"
    choices = siblings or [named.name for named in everything if not named.owner]
    return f"the assignment has no `{key}`. On the left, put one of {', '.join(choices)}"


def _tidied(new: str, named: Named) -> str:
    """The new name alone, as Python reads it: `Dense.W` is `W`, and a file keeps its suffix."""
    new = unicodedata.normalize("NFKC", new).strip()
    if named.kind == "file":
        return new if PurePosixPath(new).suffix else new + PurePosixPath(named.name).suffix
    new = new.removesuffix("()")
    return new.rpartition(".")[2] if named.owner else new


def _objection(named: Named, new: Mapping[Named, str], outline: Outline) -> str | None:
    name = new[named]
    same = str.lower if named.kind == "file" else str  # as on Windows and macOS
    beside = [other for other in new if other[:2] == named[:2] and other != named]
    if len(name) > MAX_LENGTH:
        return f"a name has at most {MAX_LENGTH} characters"
    if twin := next((other for other in beside if same(new[other]) == same(name)), None):
        return f"that is the name of `{twin}`. Choose another, or rename that one too"
    if named.kind == "file":
        return _file_objection(PurePosixPath(named.name), PurePosixPath(name), outline)
    if not name.isidentifier():
        return "a name has only letters, digits and _, and starts with no digit"
    if keyword.iskeyword(name) or name in ("self", "cls"):
        return "Python keeps that word for itself"
    if name.startswith("__") and not (name == CALL and str(named) in outline.arguments):
        return (
            f"Python treats names that start with __ specially. Only a method's {CALL} is allowed"
        )
    if named.kind == "global" and (name in vars(builtins) or _is_library(name, outline)):
        return "it would hide something of that name in Python or in a library"
    if named.kind == "argument" and name in outline.needed_by[named.owner]:
        return "the function uses that name for something else"
    if named.kind == "argument" and any(other.name == name for other in beside):
        return "one argument cannot take the name that another had"
    return None


def _file_objection(old: PurePosixPath, new: PurePosixPath, outline: Outline) -> str | None:
    if (new.parent, new.suffix) != (old.parent, old.suffix) or set(new.name) & set('\\:*?"<>|'):
        return f"give a plain name that ends in {old.suffix}, in the same folder"
    if old.suffix != ".py":
        return None
    if not new.stem.isidentifier() or keyword.iskeyword(new.stem):
        return "it could not be imported. Use letters, digits and _"
    if new.stem in sys.stdlib_module_names or _is_library(new.stem, outline):
        return "it would hide the library of that name"
    return None


def _is_library(name: str, outline: Outline) -> bool:
    own = (*outline.classes, *outline.functions, *(f.removesuffix(".py") for f in outline.files))
    return name in outline.imported and name not in own


def _table(new: Mapping[Named, str], outline: Outline) -> NameTable:
    def of(kind: str, owner: str = "") -> dict[str, str]:
        return {named.name: name for named, name in new.items() if named[:2] == (kind, owner)}

    return NameTable(
        classes={name: of("global")[name] for name in outline.classes},
        functions={name: of("global")[name] for name in outline.functions},
        members={owner: of("member", owner) for owner in outline.classes},
        arguments={owner: of("argument", owner) for owner in outline.arguments},
        files={old: name for old, name in of("file").items() if old != name},
        libraries=tuple(sorted(n for n in outline.imported if n and _is_library(n, outline))),
    )
