"""Puts the course's names into Python that stands for a student's work. Lines stay as they are."""

import ast
import io
import re
import tokenize
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from grader.assignment.cells import Place, label_of
from grader.assignment.names.holders import LIBRARY, Around, Holders
from grader.assignment.names.name_table import CONSTRUCTOR, NameTable
from grader.assignment.names.outline import members_of
from grader.assignment.names.trees import (
    MAGIC,
    Edit,
    Function,
    Offsets,
    Scope,
    edited,
    names_used,
    parameters,
    parsed,
    walk,
)
from grader.assignment.names.words import word_edits
from grader.errors import UserError

BY_NAME = ("getattr", "setattr", "hasattr", "delattr", "__setattr__")
"""Calls whose second argument is a member's name."""
OF_PLAIN_VALUES = frozenset(
    {name for kind in (list, dict, set, str, float) for name in dir(kind)}
    | {"T", "shape", "size", "ndim", "dtype", "data", "real", "flat", "item", "dot", "fill"}
    | {"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "all", "any", "prod"}
    | {"reshape", "ravel", "flatten", "transpose", "squeeze", "astype", "clip", "round", "trace"}
)
"""Members of Python's and numpy's values. One of ours is renamed only where its class is known."""


class Unclear(UserError):
    """A line uses a member that the classes name differently, and its class cannot be told."""


class Renamer:
    """Renames the scripts and cells of one piece of work, which may use each other."""

    def __init__(
        self, texts: Mapping[Place, str], table: NameTable, own_modules: Collection[str] = ()
    ) -> None:
        self.texts, self.table = texts, table
        self.trees = {place: tree for place, text in texts.items() if (tree := parsed(text))}
        paths = [PurePosixPath(file) for file in (*(file for file, _ in texts), *table.files)]
        own = {*own_modules, *(part for path in paths for part in path.with_suffix("").parts)}
        self.holders = Holders(self.trees.values(), table.classes, own)
        self.table = replace(table, members=self._with_members_set_aside())
        self.globals = {**table.classes, **table.functions}
        self.globals |= self._set_aside()
        self._passed_by_name = self._keys_of_keywords()
        self._renamed_locals: dict[ast.AST, dict[str, str]] = {}
        self.modules = {
            PurePosixPath(old).stem: PurePosixPath(new).stem for old, new in table.files.items()
        }

    def text(self, place: Place) -> str:
        return edited(self.texts[place], self.edits(place))

    def edits(self, place: Place) -> list[Edit]:
        text = self.texts[place]
        if place not in self.trees:
            return list(word_edits(text, self.table, all_code=True))
        self._place, self._text, self._offsets = place, text, Offsets(text)
        nodes = list(walk(self.trees[place]))
        found = {
            edit.start: edit
            for edit in (
                *self._in_prose(nodes),
                *(edit for node, around in nodes for edit in self._in(node, around)),
            )
        }
        return [edit for edit in found.values() if edit.new != text[edit.start : edit.end]]

    def _set_aside(self) -> dict[str, str]:
        """Other names for what the code already calls by one of the course's."""
        nodes = [node for tree in self.trees.values() for node in ast.walk(tree)]
        used = {name for tree in self.trees.values() for name in names_used(tree)}
        defined = {node.name for node in nodes if isinstance(node, Function | ast.ClassDef)}
        defined |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        used |= defined
        taken = {new for old, new in self.globals.items() if old in defined}
        return {name: _unused(name, used | taken) for name in taken & used - self.globals.keys()}

    def _with_members_set_aside(self) -> dict[str, dict[str, str]]:
        """The table's members, and other names for a class's own that stand in their way."""
        nodes = (node for tree in self.trees.values() for node in ast.walk(tree))
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        members = {}
        for owner, renamed in self.table.members.items():
            own = {m for c in classes if owner in self.holders.roles(c.name) for m in members_of(c)}
            taken = {new for old, new in renamed.items() if old in own}
            in_the_way = sorted(own & taken - renamed.keys())
            members[owner] = {**renamed, **{n: _unused(n, own | taken) for n in in_the_way}}
        return members

    def _keys_of_keywords(self) -> set[str]:
        """The renamed arguments that a dictionary may hold, if one is passed with `**`."""
        nodes = [node for tree in self.trees.values() for node in ast.walk(tree)]
        if not any(isinstance(node, ast.keyword) and node.arg is None for node in nodes):
            return set()
        keys = [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys]
        keys += [node.slice for node in nodes if isinstance(node, ast.Subscript)]
        written = {key.value for key in keys if isinstance(key, ast.Constant)}
        return {name for name in self.table.renamed_arguments if name in written}

    # One node

    def _in(self, node: ast.AST, around: Around) -> Iterator[Edit]:
        in_class = bool(around) and isinstance(around[-1], ast.ClassDef)
        match node:
            case ast.Name(name):
                if in_class and name in _defined_in(around[-1]):
                    new = self._member(name, self.holders.owner(around), node)
                else:
                    new = self._variable(name, around)
                yield from self._word(node, name, new)
            case ast.arg(name):
                yield from self._word(node, name, self._variable(name, around))
            case ast.Global(names) | ast.Nonlocal(names):
                for name in names:
                    yield from self._word(node, name, self._variable(name, around))
            case ast.Attribute(value, name):
                yield from self._word(node, name, self._attribute(value, name, around), last=True)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if in_class:
                yield from self._word(
                    node, name, self._member(name, self.holders.owner(around), node)
                )
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield from self._word(node, name, self.globals.get(name, name))
            case ast.Import() | ast.ImportFrom():
                yield from self._in_import(node)
            case ast.Call():
                yield from self._in_call(node, around)
            case ast.Constant(str(name)) if name in self._passed_by_name:
                yield from self._word(node, name, self._keyword(name, node))
            case ast.Assign([ast.Name("__slots__")], ast.Tuple(slots) | ast.List(slots)):
                for slot in (each for each in slots if isinstance(each, ast.Constant)):
                    new = self._member(str(slot.value), self.holders.owner(around), node)
                    yield from self._word(slot, str(slot.value), new)

    def _in_import(self, node: ast.Import | ast.ImportFrom) -> Iterator[Edit]:
        if module := getattr(node, "module", None):
            stem = module.rpartition(".")[2]
            yield from self._word(node, stem, self.modules.get(stem, stem))
        for alias in node.names:
            bound = alias.asname or alias.name
            if bound not in self.holders.libraries:
                names = self.modules if bound in self.holders.modules else self.globals
                yield from self._word(alias, alias.name, names.get(alias.name, alias.name))
            elif not alias.asname and (aside := self._variable(bound, ())) != bound:
                yield from self._word(alias, bound, f"{bound} as {aside}")
            if alias.asname and bound not in self.holders.modules:
                yield from self._word(alias, bound, self._variable(bound, ()), last=True)

    def _in_call(self, call: ast.Call, around: Around) -> Iterator[Edit]:
        function = call.func
        name = getattr(function, "attr", None) or getattr(function, "id", "")
        match call.args:
            case [owner, ast.Constant(str(member)) as constant, *_] if name in BY_NAME:
                yield from self._word(constant, member, self._attribute(owner, member, around))
            case [wrapped, *_] if name == "partial":
                function = wrapped
        renamed = self._arguments_called(function, around)
        for keyword in call.keywords:
            if keyword.arg and keyword.arg in renamed:
                yield from self._word(keyword, keyword.arg, renamed[keyword.arg])

    def _word(self, node: ast.AST, old: str, new: str, last: bool = False) -> Iterator[Edit]:
        """Change the first or the last `old` in a node."""
        if old == new and not isinstance(node, ast.Constant):
            return
        start, end = self._offsets.span(node)
        pattern = re.compile(rf"(?<!\w){re.escape(old)}(?!\w)")
        if found := list(pattern.finditer(self._text, start, end)):
            yield Edit(*found[-1 if last else 0].span(), new)

    # One name

    def _variable(self, name: str, around: Around) -> str:
        if binder := self.holders.binder(name, around):
            assert isinstance(binder, Scope)
            if binder not in self._renamed_locals:
                self._renamed_locals[binder] = self._locals(binder, around[: around.index(binder)])
            return self._renamed_locals[binder].get(name, name)
        if name in self.holders.modules:
            return self.modules.get(name, name)
        is_namesake = name in self.table.classes and name in self.holders.libraries
        return name if is_namesake else self.globals.get(name, name)

    def _locals(self, function: Scope, around: Around) -> dict[str, str]:
        """A function's renamed arguments, and other names for the variables in their way."""
        name = getattr(function, "name", "")
        if around and isinstance(around[-1], ast.ClassDef):
            renamed = self._arguments(name, self.holders.owner(around))
        else:
            renamed = {} if around else dict(self.table.arguments.get(name, {}))
        own = {each.arg for each in parameters(function)}
        renamed = {old: new for old, new in renamed.items() if old in own and old != new}
        used = names_used(function)
        taken = {*renamed.values(), *(new for old, new in self.globals.items() if old in used)}
        taken -= {old for old, new in self.globals.items() if old == new}
        return {name: _unused(name, used | taken) for name in taken - own} | renamed

    def _attribute(self, owner: ast.expr, name: str, around: Around) -> str:
        is_module = isinstance(owner, ast.Name) and owner.id in self.holders.modules
        if name not in self.globals and name not in self.table.renamed_members:
            return name
        if self.holders.is_library(owner, around):
            return name
        if is_module or name in self.table.classes:
            return self.globals.get(name, name)
        classes = self.holders.classes(owner, around) - {LIBRARY}
        return (
            self._member(name, classes, owner) if classes or name not in OF_PLAIN_VALUES else name
        )

    def _member(self, name: str, classes: set[str], node: ast.AST) -> str:
        """Where the assignment's classes agree, others follow: they may be used in their place."""
        everywhere = self.table.member_names(name)
        if len(everywhere) < 2:
            return everywhere[0] if everywhere else name
        here = self.table.member_names(name, sorted(classes))
        if len(here) == 1 or (classes and not here):
            return here[0] if here else name
        raise self._unclear(name, everywhere, node)

    def _keyword(self, name: str, node: ast.AST) -> str:
        spellings = {each[name]: None for each in self.table.arguments.values() if name in each}
        if len(spellings) > 1:
            raise self._unclear(name, list(spellings), node)
        return next(iter(spellings))

    def _unclear(self, name: str, everywhere: list[str], node: ast.AST) -> Unclear:
        return Unclear(
            f"{label_of(self._place)}, line {getattr(node, 'lineno', 1)}: [names] calls `{name}` "
            f"{' or '.join(f'`{each}`' for each in everywhere)}, and nothing tells which is meant "
            "here. Give it one name in every class, or annotate the variable with its class."
        )

    def _arguments(self, method: str, classes: set[str]) -> dict[str, str]:
        having = [each for each in self.table.classes if f"{each}.{method}" in self.table.arguments]
        if method == CONSTRUCTOR or classes & set(having):
            return self.table.arguments_of(method, sorted(classes))
        tables = [self.table.arguments_of(method, [each]) for each in having]
        return tables[0] if tables and all(each == tables[0] for each in tables) else {}

    def _arguments_called(self, function: ast.expr, around: Around) -> Mapping[str, str]:
        match function:
            case ast.Name(name) | ast.Attribute(_, name) if self.holders.roles(name):
                return self._arguments(CONSTRUCTOR, self.holders.roles(name))
            case ast.Name("cls") | ast.Call(ast.Name("type")):
                return self._arguments(CONSTRUCTOR, self.holders.owner(around))
            case ast.Name(name) if not self.holders.is_library(function, around):
                return self.table.arguments.get(name, {})
            case ast.Attribute(ast.Name(module), name) if module in self.holders.modules:
                return self.table.arguments.get(name, {})
            case ast.Attribute(owner, name) if not self.holders.is_library(owner, around):
                return self._arguments(name, self.holders.classes(owner, around) - {LIBRARY})
        return {}

    # Comments and strings

    def _in_prose(self, nodes: list[tuple[ast.AST, Around]]) -> Iterator[Edit]:
        offsets, text = self._offsets, self._text
        classes = [node for node, _ in nodes if isinstance(node, ast.ClassDef)]
        pieces = {id(v) for n, _ in nodes if isinstance(n, ast.JoinedStr) for v in n.values}
        spans = [
            (node.lineno, *offsets.span(node))
            for node, _ in nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
            if id(node) not in pieces
        ]
        for token in tokenize.generate_tokens(io.StringIO(MAGIC.sub(r"\1pass", text)).readline):
            if token.type == tokenize.COMMENT:
                start = offsets.starts[token.start[0] - 1] + token.start[1]
                spans.append((token.start[0], start, start + len(token.string)))
        for line, start, end in spans:
            inside = [each for each in classes if each.lineno <= line <= (each.end_lineno or 0)]
            about = sorted(self.holders.owner(tuple(inside)))
            for edit in self._prose_edits(text[start:end], about):
                yield Edit(start + edit.start, start + edit.end, edit.new)

    def _prose_edits(self, source: str, classes: list[str]) -> Iterator[Edit]:
        """For a comment, or a string with its quotes. One that is just a class's name names it."""
        is_class = source.strip("\"'") in self.table.classes
        return word_edits(source, self.table, classes, all_code=is_class)


def _defined_in(definition: ast.AST) -> set[str]:
    own = [node for node, around in walk(definition) if around and around[-1] is definition]
    stored = {n.id for n in own if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.name for node in own if isinstance(node, Function)}


def _unused(name: str, used: Collection[str]) -> str:
    return _unused(name + "_", used) if name in used else name
