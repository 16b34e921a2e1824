"""Finds the top-level statements that alter a finished class, and loads a hand-in without them.

Such a patch may be the student's last word, or an experiment such as another initialisation.
Only the checks can tell whether it costs points.
"""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.loading.outline import Definition, Import, Module
from grader.loading.progress import Essence, attached, find_class, lineage, own_methods, progress

MAX_TRIES = 5


class Patch(NamedTuple):
    path: str
    place: int
    """Among the file's statements."""
    file: str
    """What tracebacks call the script or the cell."""
    line: int
    text: str


def patches_in(
    modules: Mapping[str, Module], paths: Sequence[str], given: Sequence[Essence]
) -> tuple[Patch, ...]:
    """The patches of these files, in order. `given` are the starter's unfinished functions."""
    classes = {
        name
        for path in paths
        for name, definitions in modules[path].definitions.items()
        if isinstance(definitions[-1][1], ast.ClassDef)
    }
    found = {
        (path, index)
        for path in paths
        for name in classes & modules[path].writers.keys()
        for index in _patches_of(modules, modules[path], name, given)
    }
    return tuple(Patch(p, i, *modules[p].statements[i][:3]) for p, i in sorted(found))


def _patches_of(
    modules: Mapping[str, Module], module: Module, name: str, given: Sequence[Essence]
) -> Iterator[int]:
    """What alters the class, but for a statement that gives it a method which it still lacks."""
    last = find_class(modules, module, len(module.nodes), name)
    if last is None:
        return
    # `class C(C)` alters the class above it, so the first of that line is the finished one.
    *_, home = (c for c in lineage(modules, *last) if c[0] is last[0] and c[2].name == last[2].name)
    methods: dict[str, ast.AST] = {}
    for _, _, cls in reversed([*lineage(modules, *home)]):
        methods |= own_methods(cls)
    defined_at = home[1] if home[0] is module else -1
    for index in module.writers[name]:
        node = module.nodes[index]
        if index <= defined_at or isinstance(node, Import) or _saves_a_member(node):
            continue
        added = attached(module, name, [index])
        if isinstance(node, ast.ClassDef):
            added = own_methods(node)
        completes = added and all(
            isinstance(value, Definition | ast.Lambda) and not progress(methods.get(n), given=given)
            for n, value in added.items()
        )
        if not completes and name not in module.statements[index].touches:
            yield index
        methods |= added


def _saves_a_member(node: ast.stmt) -> bool:
    """As in `saved = Class.method`."""
    match node:
        case ast.Assign([ast.Name()], ast.Attribute()):
            return True
    return False


def likely_experiments(patches: Sequence[Patch]) -> list[tuple[Patch, ...]]:
    """What to leave out in turn: the last patch, all, then each alone or with those after it."""
    every = tuple(patches)
    tries = [every[-1:], every]
    for start in [*reversed(range(len(every) - 1))][:MAX_TRIES]:
        tries += [every[start : start + 1], every[start:]]
    return [each for each in dict.fromkeys(tries) if each][:MAX_TRIES]


def leave_out(modules: Mapping[str, Module], patches: Collection[Patch]) -> None:
    """Act as if these statements were `pass`."""
    for patch in patches:
        if (module := modules.get(patch.path)) is None:
            continue
        # Mending a slip may have moved it, so it is the nearest statement with its text.
        alike = (i for i, each in enumerate(module.statements) if each.text == patch.text)
        if (index := min(alike, key=lambda i: abs(i - patch.place), default=None)) is not None:
            module.blank(index)
