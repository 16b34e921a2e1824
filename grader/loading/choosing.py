"""Which definition is the work, where a hand-in has several of one name."""

import ast
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.loading.outline import Module, called_name, spec_of
from grader.loading.progress import (
    DAMAGED,
    Essence,
    attached,
    essence,
    find_class,
    lineage,
    own_methods,
    progress,
)
from grader.results import Findings, Review, msg
from grader.sandbox.guest.loading_paths import Paths, import_parts, module_parts
from grader.support.text import fold

MAX_VERSIONS = 20
"""Of one name in one file: the last ones are looked at."""

_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:old|older|ancien(?:ne)?s?|vieux|backups?|bak|sauvegardes?|copy|copie|drafts?"
    r"|brouillons?|archives?|obsolete|previous|starter|skeleton|squelette|template|tmp|temp"
    r"|essais?)(?![a-z])"
)
_FINAL = re.compile(r"(?<![a-z])(?:finale?|definiti(?:f|ve))(?![a-z])")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?[_./]|conftest)|_tests?\.")


@dataclass
class CodeVersion:
    """One definition of a name, with all that it inherits or is given afterwards."""

    module: Module
    name: str
    index: int
    methods: dict[str, ast.AST]
    """For a function or a variable: itself, under the empty name."""
    asked: Sequence[str]
    given: Sequence[Essence]
    bases: list[str] = field(default_factory=list)
    """The files of its base classes."""
    most: float = math.inf
    """Caps `work`."""

    @cached_property
    def shares(self) -> list[float]:
        damaged = bool(self.module.damage)
        return [progress(self.methods.get(method), damaged, self.given) for method in self.asked]

    @property
    def work(self) -> float:
        return min(sum(self.shares), self.most)

    @property
    def is_class(self) -> bool:
        return "" not in self.methods


class Chooser:
    def __init__(
        self,
        modules: Mapping[str, Module],
        names: Sequence[str],
        preferred: Sequence[str],
        given: Sequence[Essence],
    ) -> None:
        self.names = names
        self.modules = modules
        self.paths = Paths(modules)
        self._parts = [module_parts(path) for path in modules]
        self.preferred = preferred
        self.given = given
        """The starter's unfinished functions."""
        self.chosen: dict[str, CodeVersion] = {}
        """By the student's name for it."""
        self.findings = Findings()
        self.rivals: dict[str, list[str]] = {}
        """For a name: the files of the written, different versions that lost, likeliest first."""
        self._users: list[str] = []
        """The files of the chosen versions, and of the copies with as good a claim."""

    def choose(self, name: str, asked: Sequence[str]) -> CodeVersion | None:
        """The version to grade. `asked` are the methods that the student had to write."""
        versions = [
            version
            for module in self.modules.values()
            if (version := self._in_module(module, name, asked))
        ]
        versions = [v for v in versions if v.is_class or name in v.module.definitions] or versions
        if not versions:
            return None
        best = versions[0]
        if len(versions) > 1:
            best = self._best(name, versions)
        self.chosen[name] = best
        self._users.append(best.module.path)
        return best

    def _best(self, name: str, versions: list[CodeVersion]) -> CodeVersion:
        imported = {path: self._source(module, name) for path, module in self.modules.items()}
        used = {imported[path] for path in self._users}
        # Of copies that are all blank, the student is to be sent to the one that they will fill.
        begun = set() if any(version.work for version in versions) else self._begun_files()
        from_outside = {source for path, source in imported.items() if source != path}
        extended = {path for v in versions for path in v.bases if path != v.module.path}

        def evidence(version: CodeVersion) -> tuple[float, ...]:
            path = version.module.path
            return (
                path in self.preferred,
                min(sum(map(math.ceil, version.shares)), version.most),  # damaged is still written
                path in begun,
                path in used,
                *_by_name(path),
                path not in extended,
                path in from_outside,
            )

        versions.sort(key=lambda v: (evidence(v), v.work, _recency(v.module.path)), reverse=True)
        best, *others = versions
        equal = [v for v in others[:MAX_VERSIONS] if evidence(v) == evidence(best)]
        self._users += [version.module.path for version in equal]
        if best.module.path not in (*self.preferred, *used) and not _by_name(best.module.path)[0]:
            # It is called old, yet it is the most complete.
            equal += [v for v in others[:MAX_VERSIONS] if v.work and _by_name(v.module.path)[0]]
        tied = [version for version in equal if best.work and self._differ(version, best)]
        if rivals := [v for v in others[:MAX_VERSIONS] if self._is_rival(v, best, tied)]:
            self.rivals[name] = [version.module.path for version in rivals]
        # A blank copy, such as the starter beside a notebook, holds nothing to set aside.
        path = best.module.path
        paths = sorted(v.module.path for v in others if v.work and v.module.path not in best.bases)
        note = msg("loading.chosen", name=name, file=path, others=paths[:10])
        tie = msg("loading.tie", name=name, file=path, others=[v.module.path for v in tied[:10]])
        self.findings += Findings((note,) if paths else (), (Review(tie),) if tied else ())
        return best

    def _is_rival(self, other: CodeVersion, best: CodeVersion, tied: list[CodeVersion]) -> bool:
        """Whether a version might earn other points. Staff are asked about a tied one anyway."""
        if not other.work or any(other is version for version in tied):
            return False
        return bool(other.methods.keys() - best.methods.keys()) or self._differ(other, best)

    def _begun_files(self) -> set[str]:
        """The files in which one of the assignment's names has fewer blanks than in another."""
        begun: set[str] = set()
        for name in self.names:
            homes = [module for module in self.modules.values() if name in module.definitions]
            blanks = {module.path: self._blanks(module, name) for module in homes}
            most = max(blanks.values(), default=0)
            begun |= {path for path, count in blanks.items() if count < most}
        return begun

    def _blanks(self, module: Module, name: str) -> int:
        node = module.definitions[name][-1][1]
        functions = own_methods(node).values() if isinstance(node, ast.ClassDef) else [node]
        return sum(not progress(function, given=self.given) for function in functions)

    def _differ(self, one: CodeVersion, other: CodeVersion) -> bool:
        """In a method, or in a helper that each has in its own file or folder."""
        pairs = [(one.methods[n], other.methods[n]) for n in one.methods.keys() & other.methods]
        ours, theirs = self._helpers(one), self._helpers(other)
        pairs += [(ours[name], theirs[name]) for name in ours.keys() & theirs]
        return any(a is not b and essence(a) != essence(b) for a, b in pairs)

    def _helpers(self, version: CodeVersion) -> dict[str, ast.AST]:
        words = set(re.findall(r"(?<![.\w])(\w+)\(", version.module.statements[version.index].text))
        folder = version.module.path.rpartition("/")[0]
        beside = [m for path, m in self.modules.items() if path.rpartition("/")[0] == folder]
        return {
            name: module.definitions[name][-1][1]
            for module in (*beside, version.module)
            for name in words & module.definitions.keys()
            if name not in self.names
        }

    def _source(self, module: Module, name: str) -> str | None:
        """The file from which a module takes a name."""
        if name in module.definitions:
            return module.path
        nodes = (module.nodes[index] for index in module.writers.get(name, ()))
        specs = [spec_of(node) for node in nodes if isinstance(node, ast.ImportFrom)]
        for spec in reversed(module.stars + specs):
            path = self.paths.locate(module.path, spec)
            if path and name in self.modules[path].writers:
                return None if self._is_guess(module.path, spec, path) else path
        return None

    def _is_guess(self, importer: str, spec: str, path: str) -> bool:
        """Whether the import fits another folder's file as well, so that the alphabet chose."""
        found, told = module_parts(path), {*module_parts(importer)[:-1], *import_parts(spec)}
        return any(
            told.isdisjoint(ours for ours, its in zip(found, other, strict=True) if ours != its)
            for other in self._parts
            if other[-1:] == found[-1:] and len(other) == len(found) and other != found
        )

    def _in_module(self, module: Module, name: str, asked: Sequence[str]) -> CodeVersion | None:
        """The last definition, unless it is a blank or broken copy of an earlier one."""
        found = dict(module.definitions.get(name, ()))
        for index in module.writers.get(name, ()) if not found else ():
            node = module.nodes[index]
            if not isinstance(node, ast.Import | ast.ImportFrom):
                if name in module.statements[index].binds or not found:
                    found[index] = node
            elif isinstance(node, ast.ImportFrom) and node.names[0].name != name:
                found[index] = node
        if found and name not in module.definitions and not self._sets(module, name, found):
            return None
        indices = list(found)[-MAX_VERSIONS:]
        ends = [*indices[1:], len(module.nodes)]
        versions = [
            self._version(module, name, index, end, found[index], asked)
            for index, end in zip(indices, ends, strict=False)
        ]
        while len(versions) > 1 and name in module.definitions:
            last = versions[-1]
            flawed = not last.work or DAMAGED in last.shares
            if not flawed or last.work >= max(version.work for version in versions[:-1]):
                break
            module.drop(name, versions.pop().index)
        return versions[-1] if versions else None

    @staticmethod
    def _sets(module: Module, name: str, found: Mapping[int, ast.stmt]) -> bool:
        """False for a module that only imports a name and then uses or alters it."""
        if any(name in module.statements[index].binds for index in found):
            return True
        return all(module.statements[i].kind in ("value", "script") for i in module.writers[name])

    def _version(
        self, module: Module, name: str, index: int, end: int, node: ast.AST, asked: Sequence[str]
    ) -> CodeVersion:
        home = (module, index, node) if isinstance(node, ast.ClassDef) else None
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Name):
            home = find_class(self.modules, module, index, node.value.id)
        elif isinstance(node, ast.ImportFrom):
            home = find_class(self.modules, module, index, name)
        if home is None:
            return CodeVersion(
                module, name, index, {"": getattr(node, "value", node)}, [""], self.given
            )
        classes = list(lineage(self.modules, *home))
        methods: dict[str, ast.AST] = {}
        for _, _, cls in reversed(classes):
            methods |= own_methods(cls)
        methods |= attached(module, name, [i for i in module.writers[name] if index < i < end])
        methods.pop("", None)
        most = math.inf
        if not set(asked) & methods.keys():
            # Its methods have other names: it ranks just below a finished class.
            most = len(asked) - 0.25 if asked else most
            asked = [method for method in methods if not method.startswith("__")]
        bases = [home.path for home, _, _ in classes[1:]]
        return CodeVersion(module, name, index, methods, asked, self.given, bases, most)

    def completed(self, version: CodeVersion) -> CodeVersion:
        """The subclass that finishes an unfinished class, if there is one."""
        if all(version.shares) or not version.is_class:
            return version
        for name in self._subclasses(version.name)[:MAX_VERSIONS]:
            found = (self._in_module(each, name, version.asked) for each in self.modules.values())
            if any(other and other.work > version.work for other in found):
                return self.choose(name, version.asked) or version
        return version

    def _subclasses(self, base: str) -> list[str]:
        return [
            name
            for module in self.modules.values()
            for name, definitions in module.definitions.items()
            if name != base and base in map(called_name, getattr(definitions[-1][1], "bases", ()))
        ]

    def extensions(self, version: CodeVersion) -> list[str]:
        """Other files that attach a method which the class lacks."""
        lacking = {m for m, share in zip(version.asked, version.shares, strict=True) if not share}
        return [
            path
            for path, module in (self.modules.items() if lacking and version.is_class else ())
            if module is not version.module
            and version.name not in module.definitions
            and lacking
            & attached(module, version.name, module.writers.get(version.name, ())).keys()
        ]

    def drop_blank(self, name: str) -> None:
        """Forget each untouched copy of a helper, so that a written one is used in its place."""
        # A base class is blank on purpose.
        for module in () if self._subclasses(name) else self.modules.values():
            for index, node in module.definitions.get(name, [])[-MAX_VERSIONS:]:
                version = self._version(module, name, index, len(module.nodes), node, ())
                if version.asked and not version.work and index in module.writers.get(name, ()):
                    module.drop(name, index)

    def choose_helpers(self, taken: Iterable[tuple[str, str, str]]) -> bool:
        """Choose each helper whose import could mean several files. Says whether any has moved.

        `taken` has the importing file, what follows `from` or `import` there, and the name.
        """
        moved = False
        for importer, spec, name in taken:
            path = self.paths.locate(importer, spec)
            if path is None or name in self.chosen or name not in self.modules[path].definitions:
                continue
            found = self.modules[path]
            best = self.choose(name, ()) if self._is_guess(importer, spec, path) else None
            if best and best.module is not found:
                moved = True
                for index, _ in found.definitions[name]:
                    found.drop(name, index)
        return moved

    def homes(self) -> dict[str, str]:
        """For each class and function, the file to take it from when no import leads to it."""
        graded = {version.module.path for version in self.chosen.values()}
        texts = (v.module.statements[v.index].text for v in self.chosen.values())
        called = {word for text in texts for word in re.findall(r"\.(\w+)\(", text)}
        ranks = {
            path: (path in self.preferred, *_by_name(path), path in graded, _recency(path))
            for path in self.modules
        }
        best: dict[str, tuple[tuple[object, ...], str]] = {}
        for path, module in self.modules.items():
            for name, definitions in module.definitions.items():
                node = definitions[-1][1]
                fits = (
                    len(called & own_methods(node).keys()) if isinstance(node, ast.ClassDef) else 0
                )
                rank = (ranks[path][0], fits, *ranks[path][1:])
                if name not in best or rank > best[name][0]:
                    best[name] = (rank, path)
        homes = {name: path for name, (_, path) in best.items()}
        return homes | {n: v.module.path for n, v in self.chosen.items() if n in homes}


def _by_name(path: str) -> tuple[bool, bool, bool]:
    folded = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path))
    return not _SET_ASIDE.search(folded), not _TEST_FILE.search(folded), bool(_FINAL.search(folded))


def _recency(path: str) -> tuple[list[int], bool, int, str]:
    """Breaks a tie, without settling it: the highest number, a script, the shortest path."""
    numbers = [int(number) for number in re.findall(r"[0-9]{1,9}", path)]
    return numbers, path.endswith(".py"), -len(path), path
