"""Follows what the graded code reads, to say which files count and what had to be supplied."""

import ast
import builtins
import re
import symtable
import sys
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from grader.loading.damage import LOST
from grader.loading.outline import Import, Module, spec_of, statements_in
from grader.results import Findings, Message, msg
from grader.sandbox.guest.loading_imports import USUAL_IMPORTS
from grader.sandbox.guest.loading_modules import that_count
from grader.sandbox.guest.loading_paths import Paths, import_parts
from grader.settings.code import Code

MAX_NOTES = 10
"""Of one kind."""

_SPACED = bytes(n if n > 127 or chr(n).isalnum() or chr(n) in "_." else 32 for n in range(256))


class Trace:
    """Mirrors the sandbox's look-up of a name, without running anything."""

    def __init__(
        self,
        modules: Mapping[str, Module],
        paths: Paths,
        homes: Mapping[str, str],
        graded: Mapping[str, str],
        code: Code,
    ) -> None:
        self.modules, self.paths, self.homes, self.graded = modules, paths, homes, graded
        self.code = code
        self.files: set[str] = set()
        self.statements: set[tuple[str, int]] = set()
        """The file and place of each statement that the trace has come to."""
        self.taken: list[tuple[str, str, str]] = []
        """Each name that comes from another of the student's files, after its import."""
        self._star_imports: dict[str, tuple[str, str]] = {}
        self._forgotten: dict[tuple[str, str], None] = {}
        self._stand_ins: dict[str, Message] = {}
        self._seen: set[tuple[str, str | int]] = set()
        self._queue: list[tuple[Module, str]] = []
        self._roots: Mapping[tuple[str, str], Sequence[str]] = {}
        self._starred: dict[str, list[str | None]] = {}
        self._closed: dict[str, bool] = {}
        self._lendable = {*homes, *USUAL_IMPORTS, *code.imports, *code.supplied}

    def follow(self, roots: Mapping[tuple[str, str], Sequence[str]]) -> None:
        """`roots` gives, by file and name, the methods that checks call, if they are known.

        Other methods then count only if a graded class names them.
        """
        self._queue = [(self.modules[path], name) for path, name in reversed(list(roots))]
        self._roots = roots
        while self._queue:
            module, name = self._queue.pop()
            if (module.path, name) not in self._seen:
                self._seen.add((module.path, name))
                self._name(module, name)

    @cached_property
    def _members_named(self) -> set[str]:
        return {
            word
            for path, name in self._roots
            for index in self.modules[path].writers.get(name, ())
            for word in re.findall(r"\.(\w+)", self.modules[path].statements[index].text)
        }

    @property
    def findings(self) -> Findings:
        forgotten = [
            msg("loading.missing-import", file=path, name=name) for path, name in self._forgotten
        ]
        notes = (*forgotten[:MAX_NOTES], *list(self._stand_ins.values())[:MAX_NOTES])
        return Findings(notes, deductions=("missing-import",) if forgotten else ())

    def _name(self, module: Module, name: str) -> None:
        if name not in module.writers:
            self._unbound(module, name)
            return
        methods = self._roots.get((module.path, name))
        if methods is None and self.graded.get(name, module.path) != module.path:
            return
        for index in reversed(that_count(name, module.writers[name], module.statements)):
            if (module.path, index) not in self._seen:
                self._seen.add((module.path, index))
                self._statement(module, index, methods or ())
            if name in module.statements[index].binds and name not in self._reads(module, index):
                break

    def _reads(self, module: Module, index: int) -> Sequence[str]:
        """Whether a statement builds on an earlier one of the same name."""
        node = module.nodes[index]
        if isinstance(node, ast.ClassDef):
            return [base.id for base in node.bases if isinstance(base, ast.Name)]
        return module.statements[index].binds if isinstance(node, ast.Assign) else ()

    def _statement(self, module: Module, index: int, methods: Sequence[str]) -> None:
        node, text = module.nodes[index], module.statements[index].text
        self.statements.add((module.path, index))
        if module.statements[index].kind != "import":
            self.files.add(module.path)
        if module.path not in self._closed:
            self._closed[module.path] = self._is_closed(module)
        if self._closed[module.path]:
            return
        unused: set[str] = set()
        parts: Sequence[ast.AST] = [node]
        if methods and isinstance(node, ast.ClassDef):
            used = self._members_named.union(methods)
            names = (member.name for member in node.body if isinstance(member, ast.FunctionDef))
            unused = {name for name in names if name not in used and not name.startswith("__")}
            parts = [member for member in node.body if getattr(member, "name", "") not in unused]
        for part in parts if "import" in text else ():
            for inner in statements_in(part, deep=True):
                if isinstance(inner, ast.ImportFrom):
                    for alias in inner.names:
                        self._imported(module, spec_of(inner), alias.name, alias.asname)
                elif isinstance(inner, ast.Import):
                    for alias in inner.names:
                        self._whole(module, alias.name, alias.asname or alias.name)
        if module.statements[index].kind != "import":
            self._queue += [(module, name) for name in sorted(_globals_read(text, unused))]

    def _is_closed(self, module: Module) -> bool:
        """Whether nothing in a file can lead out of it, which spares parsing it for its scopes."""
        words = _bare_words("\n".join(s.text for s in module.statements if s.kind != "import"))
        if module.stars or (words & self._lendable) - module.writers.keys():
            return False
        return not any(
            self._may_lead_out(module, inner)
            for statement, node in zip(module.statements, module.nodes, strict=True)
            if "import" in statement.text
            for inner in statements_in(node, deep=True)
            if isinstance(inner, Import)
        )

    def _may_lead_out(self, module: Module, node: Import) -> bool:
        specs = names = [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            spec = spec_of(node)
            if not _is_library(spec) and any(
                n in self.homes or n in self.code.supplied for n in names
            ):
                return True
            specs = [spec, *(f"{spec}.{name}" for name in names)]
        return any(self._is_own(module, spec) for spec in specs)

    def _is_own(self, module: Module, spec: str) -> bool:
        supplied = import_parts(spec)[-1] in self.code.supplied.values()
        return supplied or self.paths.locate(module.path, spec) is not None

    def _imported(self, module: Module, spec: str, name: str, alias: str | None) -> None:
        path = self.paths.locate(module.path, spec)
        if path is not None and (name in self.modules[path].writers or self.modules[path].stars):
            self.taken.append((module.path, spec, name))
            self._queue.append((self.modules[path], name))
        elif name not in self.homes and self.paths.locate(module.path, f"{spec}.{name}"):
            self._whole(module, f"{spec}.{name}", alias or name)
        elif path is not None or not _is_library(spec):
            self._elsewhere(module, name, spec)

    def _whole(self, module: Module, spec: str, alias: str) -> None:
        """`import helpers`: what counts is each `helpers.name` that the file has."""
        if (module.path, f"import {alias}") not in self._seen and self._is_own(module, spec):
            self._seen.add((module.path, f"import {alias}"))
            for name in sorted(module.attributes.get(alias.rpartition(".")[2], ())):
                self._imported(module, spec, name, None)

    def _elsewhere(self, module: Module, name: str, spec: str) -> None:
        home = module.path if name in module.definitions else self.homes.get(name)
        if home is not None:
            self._queue.append((self.modules[home], name))
            self._stand_ins[name] = msg(
                "loading.found-elsewhere", name=name, module=spec, file=home
            )
        elif name in self.code.supplied:
            self._stand_ins[name] = msg("loading.supplied", name=name)

    def _unbound(self, module: Module, name: str) -> None:
        if hasattr(builtins, name) or name.startswith("__") or name == LOST:
            return
        starred = self._stars(module)
        for path in starred:
            if path is not None and name in self.modules[path].writers:
                self.taken.append((*self._star_imports[path], name))
                self._queue.append((self.modules[path], name))
                return
        usual = name in USUAL_IMPORTS or name in self.code.imports
        if name in self.homes and not usual:
            self._queue.append((self.modules[self.homes[name]], name))
        elif name in self.code.supplied:
            self._stand_ins[name] = msg("loading.supplied", name=name)
        # A library's `import *` may well have brought the name.
        if (usual or name in self.homes) and None not in starred:
            self._forgotten[module.path, name] = None

    def _stars(self, module: Module) -> list[str | None]:
        """The files whose names a module takes with `import *`. None stands for a library."""
        if module.path not in self._starred:
            found: dict[str | None, None] = {}
            queue = [module]
            while queue:
                importer = queue.pop()
                for spec in importer.stars:
                    path = self.paths.locate(importer.path, spec)
                    if path is not None and path not in found:
                        queue.append(self.modules[path])
                        self._star_imports[path] = importer.path, spec
                    found[path] = None
            self._starred[module.path] = list(found)
        return self._starred[module.path]


def _is_library(spec: str) -> bool:
    package = spec.partition(".")[0]
    return package in sys.stdlib_module_names or package in ("numpy", "matplotlib")


def _bare_words(text: str) -> set[str]:
    """Every word that follows no dot, comments too. A pattern is several times slower."""
    text = unicodedata.normalize("NFKC", text)  # as Python reads names
    return set(text.encode().translate(_SPACED).replace(b".", b" .").decode().split())


def _globals_read(text: str, unused: set[str]) -> Iterator[str]:
    source = "from __future__ import annotations\n" + ("if 1:\n" if text[:1].isspace() else "")
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(source + text, "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    found = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    tables = [(table, 1) for table in top.get_children()]
    while tables:
        table, depth = tables.pop()
        if depth == 2 and table.get_name() in unused:
            continue
        children = table.get_children()
        if isinstance(table, symtable.Function):
            found.update(table.get_globals())
        else:
            # Each look-up goes through all the children, so the methods are left out first.
            names = set(table.get_identifiers()) - {child.get_name() for child in children}
            found.update(name for name in names if table.lookup(name).is_global())
        tables += [(child, depth + 1) for child in children]
    yield from found
