"""A program's text as the search reads it: its functions, and the names in reach of each."""

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, Literal

from grader.loading.damage import LOST, Parsed, parse, spaced
from grader.loading.outline import called_name, first_line, statements_in
from grader.loading.sources import Source
from grader.repair.edits import CodeEdit, Splice, Texts, spliced

ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List, ast.Dict)
BINDS_TIGHTLY = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.Attribute, ast.IfExp)
VIEWS = ("T", "shape", "size", "ndim")
"""Attributes that compute something of an array, and are no variable."""
_IS_ATOM = re.compile(r"[\w.]*(?:[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]][\w.]*)*")
_DEFINES = re.compile(r"(?:def|cl\w+)\s", re.I)
_WORD = re.compile(r"[^\W\d]\w*")
MOST_ATTRIBUTES = 16

Line = tuple[str, int]
"""A script or cell, and a line of it."""


class Script:
    """One script or cell, with the tree of all in it that parses."""

    def __init__(self, file: str, text: str, known: Parsed | None = None) -> None:
        """`known` spares parsing the text again."""
        self.file = file
        self.tree, parsed, self.damage = known or parse(Source(file, text))
        if "\n\t" in parsed:  # edits indent with spaces
            self.tree, parsed, self.damage = parse(Source(file, spaced(parsed, 4)))
        self.text = spaced(text, 4) if self.damage else parsed
        self.lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        pairs = enumerate(zip(self.lines, parsed.split("\n"), strict=False), 1)
        self.cut = {number for number, (ours, its) in pairs if ours != its}
        """The lines on which the tree is not that of the text."""

    def at(self, line: int, column: int = 0) -> int:
        """A position in the text. Trees count columns in bytes."""
        if column and not (text := self.lines[line - 1]).isascii():
            column = len(text.encode()[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column

    def line_end(self, line: int) -> int:
        return self._starts[line] - 1

    def line_of(self, position: int) -> int:
        return min(bisect_right(self._starts, position), len(self.lines))

    def is_in_definition(self, line: int) -> bool:
        """Whether a line that may not parse belongs to a class or a function."""
        tops = (text for text in self.lines[line - 1 :: -1] if text[:1].isalpha())
        return any(
            _DEFINES.match(text) for text in islice(tops, 2 - (self.lines[line - 1][:1] == " "))
        )

    def span(self, node: Any) -> tuple[int, int]:
        return self.at(node.lineno, node.col_offset), self.at(node.end_lineno, node.end_col_offset)


@dataclass(eq=False)
class Routine:
    """A function, a lambda in a table, or an assignment outside any function."""

    code: "ParsedCode"
    script: Script
    node: Any
    owner: ast.ClassDef | None

    @property
    def name(self) -> str:
        return "<lambda>" if isinstance(self.node, ast.Lambda) else getattr(self.node, "name", "")

    @cached_property
    def lines(self) -> range:
        return range(first_line(self.node), self.node.end_lineno + 1)

    @cached_property
    def nodes(self) -> list[Any]:
        return list(ast.walk(self.node))

    @property
    def has_lambda(self) -> bool:
        return any(isinstance(node, ast.Lambda) for node in self.nodes)

    @cached_property
    def parents(self) -> dict[ast.AST, Any]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def statements(self) -> list[Any]:
        """At any depth, without docstrings. A lambda is its own one statement."""
        if not isinstance(self.node, ast.FunctionDef):
            return [self.node]
        inside = (each for top in self.node.body for each in statements_in(top, deep=True))
        return [each for each in inside if isinstance(each, ast.stmt) and not is_docstring(each)]

    @cached_property
    def parameters(self) -> list[str]:
        return [node.arg for node in self.nodes if isinstance(node, ast.arg)]

    @cached_property
    def stored_names(self) -> list[ast.Name]:
        """Each place where a local variable is set, from the top."""
        names = (n for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        return sorted(names, key=lambda name: name.lineno)

    @cached_property
    def stores(self) -> dict[str, int]:
        """Each local variable → the line on which it is first set."""
        found: dict[str, int] = {}
        for name in self.stored_names:
            found.setdefault(name.id, name.lineno)
        return found

    @cached_property
    def reads(self) -> Counter[str]:
        loads = (n for n in self.nodes if isinstance(getattr(n, "ctx", None), ast.Load))
        return Counter(name for node in loads if (name := variable_of(node)))

    @cached_property
    def terms(self) -> set[tuple[type, str, str]]:
        """Each variable that follows an operator, with that operator and the sort of statement."""
        simple = (each for each in self.statements if not hasattr(each, "body"))
        found = ((each, re.findall(r"([-+*/]) *([\w.]+)", self.text(each))) for each in simple)
        return {(type(each), sign, name) for each, pairs in found for sign, name in pairs}

    @cached_property
    def unused(self) -> list[str]:
        return [name for name in self.stores if not self.reads[name] and name[0] != "_"]

    @cached_property
    def attributes(self) -> list[str]:
        """What the class keeps in `self`."""
        return self.code.attributes_of(self.owner) if self.owner else []

    def variables(self, statement: Any) -> dict[str, float]:
        """The variables that a statement could use, each with the rarity of using it."""
        looping = isinstance(self.parents.get(statement), ast.For | ast.While)
        found = {name: 0.0 if self.reads[name] else -0.7 for name in self.parameters}
        for name, line in self.stores.items():
            if line < statement.lineno or (looping and line == statement.lineno):
                found[name] = -1.5 if name in self.unused else 0.0
        mentioned = [a for a in self.attributes if self.reads[f"self.{a}"]]
        for name in list(dict.fromkeys([*mentioned, *self.attributes]))[:MOST_ATTRIBUTES]:
            found[f"self.{name}"] = 0.3 if name in mentioned else 1.0
        return {name: rarity for name, rarity in found.items() if name not in ("self", "_")}

    @cached_property
    def callees(self) -> list[str]:
        """The student's own functions of one argument, as this routine would call them."""
        code, found = self.code, []
        for attribute in self.attributes:
            for kind in code.held.get(attribute, ()):
                found += [f"self.{attribute}.{name}" for name in code.unary.get(kind, ())]
            if attribute in code.called:
                found.append(f"self.{attribute}")
        if self.owner:
            found += [f"self.{name}" for name in code.unary.get(self.owner.name, ())]
        found += code.unary.get("", ())
        return [name for name in dict.fromkeys(found) if name != f"self.{self.name}"][:10]

    def text(self, node: Any) -> str:
        start, end = self.script.span(node)
        text = self.script.text[start:end]
        is_loose = "\n" in text and isinstance(
            node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp
        )
        return f"({text})" if is_loose else text

    def operand(self, node: ast.expr) -> str:
        """The node's text, in brackets unless an operator can be put beside it."""
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def replacing(self, node: Any, text: str) -> Splice:
        """Puts an expression in the node's place, in brackets if its neighbours need them."""
        start, end = self.script.span(node)
        parent, whole = self.parents.get(node), self.script.text
        tight = isinstance(parent, BINDS_TIGHTLY) or (
            isinstance(parent, ast.Subscript) and parent.value is node
        )
        if tight and whole[start - 1] + whole[end : end + 1] != "()":
            text = bracketed(text)
        return Splice(start, end, text)

    def edit(
        self,
        splices: Splice | tuple[Splice, ...],
        change: str,
        rarity: float,
        kind: Literal["typing", "other"] = "other",
        *,
        sure: bool = False,
        reloads: bool = False,
        twin: Hashable = None,
        marks: tuple[tuple[int, int], ...] = (),
    ) -> CodeEdit:
        several = (splices,) if isinstance(splices, Splice) else splices
        reloads = reloads or not self.name
        return CodeEdit(self.script.file, several, kind, change, rarity, sure, reloads, twin, marks)

    @cached_property
    def extent(self) -> tuple[int, int]:
        start, end = self.script.span(self.node)
        if isinstance(self.node, ast.Lambda):
            return start, end
        return self.script.at(self.lines[0]), self.script.line_end(self.lines[-1])

    def swap(self, splices: Collection[Splice]) -> list[Any]:
        """What the sandbox needs to run the function with these splices made."""
        start, end = self.extent
        old, line = self.script.text[start:end], self.lines[0]
        texts = [old, spliced(old, splices, start)]
        if isinstance(self.node, ast.Lambda):
            texts = [f"({text})" for text in texts]
        elif self.owner:  # for `super()` and private names
            texts, line = [f"class {self.owner.name}:\n{text}" for text in texts], line - 1
        return [self.script.file, line, self.name, *texts]


class ParsedCode:
    """The scripts of one program, and the names that they use."""

    def __init__(self, scripts: Iterable[Script], lent: "ParsedCode | None" = None) -> None:
        """`lent` has the classes that the loader supplies where the student has none."""
        self.scripts = {script.file: script for script in scripts}
        self.classes: dict[str, ast.ClassDef] = {}
        self.routines = [r for script in self.scripts.values() for r in self._routines(script)]
        self._lent = lent
        self._attributes: dict[ast.ClassDef, list[str]] = {}

    @classmethod
    def of(cls, texts: Texts, lent: "ParsedCode | None" = None) -> "ParsedCode":
        return cls((Script(file, text) for file, text in texts.items()), lent)

    @property
    def texts(self) -> dict[str, str]:
        return {file: script.text for file, script in self.scripts.items()}

    def with_texts(self, texts: Texts) -> "ParsedCode":
        pairs = ((script, texts[file]) for file, script in self.scripts.items())
        return ParsedCode(
            (s if s.text == text else Script(s.file, text) for s, text in pairs), self._lent
        )

    def routines_on(self, lines: Collection[Line]) -> list[Routine]:
        """Those that have one of these lines."""
        return [r for r in self.routines if any((r.script.file, n) in lines for n in r.lines)]

    def _routines(self, script: Script) -> Iterator[Routine]:
        pending: list[tuple[ast.AST, ast.ClassDef | None]] = [(n, None) for n in script.tree.body]
        for top, owner in pending:
            for node in statements_in(top):
                if isinstance(node, ast.ClassDef):
                    self.classes[node.name] = node
                    pending += [(member, node) for member in node.body]
                elif isinstance(node, ast.FunctionDef | ast.Assign | ast.AnnAssign):
                    routine = Routine(self, script, node, owner)
                    if not script.cut.isdisjoint(routine.lines):
                        continue
                    yield routine
                    if not routine.name:
                        lambdas = (each for each in routine.nodes if isinstance(each, ast.Lambda))
                        yield from (Routine(self, script, each, None) for each in lambdas)

    def routine_at(self, file: str, position: int) -> Routine | None:
        """The innermost one."""
        around = (r for r in self._by_file.get(file, ()) if r.extent[0] <= position <= r.extent[1])
        return max(around, key=lambda routine: routine.extent[0], default=None)

    @cached_property
    def _by_file(self) -> dict[str, list[Routine]]:
        found: dict[str, list[Routine]] = {}
        for routine in self.routines:
            found.setdefault(routine.script.file, []).append(routine)
        return found

    def swaps(self, edit: CodeEdit) -> list[list[Any]]:
        found: dict[Routine, list[Splice]] = {}
        for splice in edit.splices:
            if routine := self.routine_at(edit.file, splice.start):
                found.setdefault(routine, []).append(splice)
        return [routine.swap(splices) for routine, splices in found.items()]

    def attributes_of(self, owner: ast.ClassDef) -> list[str]:
        if owner not in self._attributes:
            family = [owner, *filter(None, map(self.classes.get, map(called_name, owner.bases)))]
            nodes = (node for each in family for node in ast.walk(each))
            stored = (n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store))
            names = (variable_of(node).partition("self.")[2] for node in stored)
            self._attributes[owner] = list(dict.fromkeys(n for n in names if n and "." not in n))
        return self._attributes[owner]

    def awaited(self, owner: ast.ClassDef) -> list[str]:
        """The attributes that a class reads or declares, and that nothing gives a value."""
        inside = [r for r in self.routines if r.owner is owner]
        statements = (
            s for r in inside if r.name for s in r.statements if isinstance(s, ast.Assign)
        )
        given = (s for s in statements if getattr(s.value, "value", 0) is not None)
        set_here = {variable_of(n) for s in given for target in s.targets for n in ast.walk(target)}
        read = (name for r in inside for name in r.reads if name.startswith("self."))
        names = [*(name.split(".")[1] for name in read), *self.attributes_of(owner)]
        unset = (name for name in names if f"self.{name}" not in set_here)
        return [name for name in dict.fromkeys(unset) if name not in self.signatures]

    @cached_property
    def nodes(self) -> list[Any]:
        return [node for script in self.scripts.values() for node in ast.walk(script.tree)]

    @cached_property
    def words(self) -> Counter[str]:
        """How often each word is written, in comments too."""
        return Counter(w for script in self.scripts.values() for w in _WORD.findall(script.text))

    @cached_property
    def globals(self) -> set[str]:
        found = {LOST, *self.classes}
        for script in self.scripts.values():
            for node in (each for top in script.tree.body for each in statements_in(top)):
                if isinstance(node, ast.FunctionDef):
                    found.add(node.name)
                elif not isinstance(node, ast.ClassDef):
                    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
                    inside = (each for t in filter(None, targets) for each in ast.walk(t))
                    found.update(each.id for each in inside if isinstance(each, ast.Name))
        aliases = (node for node in self.nodes if isinstance(node, ast.alias))
        return found | {alias.asname or alias.name.partition(".")[0] for alias in aliases}

    @cached_property
    def members(self) -> set[str]:
        """The names of all methods, and of all attributes that something sets."""
        found = {node.name for node in self.nodes if isinstance(node, ast.FunctionDef)}
        found |= {n.attr for n in self._dotted if isinstance(n.ctx, ast.Store)}
        inside = (r for r in self.routines if r.owner and not r.name)
        return found.union(*(routine.stores for routine in inside))

    @cached_property
    def members_read(self) -> set[str]:
        return {node.attr for node in self._dotted if isinstance(node.ctx, ast.Load)}

    @cached_property
    def _dotted(self) -> list[ast.Attribute]:
        return [node for node in self.nodes if isinstance(node, ast.Attribute)]

    @cached_property
    def called(self) -> set[str]:
        return {called_name(node) for node in self.nodes if isinstance(node, ast.Call)}

    @cached_property
    def strings(self) -> set[str]:
        """Those that could be a key or an option."""
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return {each for each in values if isinstance(each, str) and each.isidentifier()}

    @cached_property
    def held(self) -> dict[str, list[str]]:
        """Attribute → the classes of which it is given an instance."""
        found: dict[str, list[str]] = {}
        for node in self.nodes:
            match node:
                case ast.Assign([ast.Attribute(attr=name)], ast.Call() as call):
                    found.setdefault(name, []).append(called_name(call))
        return found

    @cached_property
    def unary(self) -> dict[str, list[str]]:
        """Class → its methods of one argument. Plain functions are under the empty name."""
        found: dict[str, list[str]] = {}
        for routine in self.routines:
            if isinstance(node := routine.node, ast.FunctionDef) and node.name[:2] != "__":
                needed = [a for a in node.args.args if a.arg not in ("self", "cls")]
                if len(needed) - len(node.args.defaults) == 1:
                    owner = routine.owner.name if routine.owner else ""
                    found.setdefault(owner, []).append(node.name)
        return (self._lent.unary | {"": []} if self._lent else {}) | found

    @cached_property
    def definitions(self) -> Counter[str]:
        """How many functions have each name."""
        return Counter(routine.name for routine in self.routines)

    @cached_property
    def signatures(self) -> dict[str, list[str]]:
        """What is called → its parameters. A class has those of its `__init__`."""
        found: dict[str, list[str]] = {}
        for routine in self.routines:
            if isinstance(node := routine.node, ast.FunctionDef):
                name = (
                    routine.owner.name if routine.owner and node.name == "__init__" else node.name
                )
                own = (a.arg for a in (*node.args.args, *node.args.kwonlyargs) if a.arg != "self")
                found[name] = list(dict.fromkeys([*found.get(name, ()), *own]))
        return found


def variable_of(node: ast.AST) -> str:
    """`x` or `self.x` as text, or nothing if the node is something else."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and node.attr not in VIEWS:
        return (owner := variable_of(node.value)) and f"{owner}.{node.attr}"
    return ""


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def bracketed(text: str) -> str:
    return text if _IS_ATOM.fullmatch(text) else f"({text})"


def own_parts(statement: Any) -> list[Any]:
    """The expressions of a statement, without its blocks and annotations."""
    if isinstance(statement, ast.Lambda):
        return [statement.body]
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return []
    if isinstance(statement, ast.Match):
        inside = (node for case in statement.cases for node in ast.walk(case.pattern))
        return [statement.subject, *(n.value for n in inside if isinstance(n, ast.MatchValue))]
    hint = getattr(statement, "annotation", None)
    children = ast.iter_child_nodes(statement)
    return [each for each in children if isinstance(each, ast.expr) and each is not hint]


def own_lines(statement: Any) -> range:
    """The lines of a statement, without its blocks."""
    ends = [part.end_lineno for part in own_parts(statement)]
    last = max(ends, default=statement.lineno) if hasattr(statement, "body") else None
    return range(statement.lineno, (last or statement.end_lineno) + 1)
