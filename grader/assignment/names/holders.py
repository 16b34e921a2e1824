"""Works out which of the assignment's classes an expression of the author's may stand for.

It follows values through names, attributes, containers, arguments and returns, in any order. A list
of layers counts as a layer, which is enough to tell whose `forward` a line calls.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from grader.assignment.names.trees import Function, Scope, locals_of, parameters, walk

LIBRARY = "a library"
"""Stands among the classes for whatever comes from an imported library."""
ADDING = ("append", "extend", "insert", "add", "setdefault")

Around = tuple[ast.AST, ...]
Holder = tuple[object, str]
"""A variable with its function, or else an attribute or a function's result, by name alone."""


class Holders:
    def __init__(
        self, trees: Iterable[ast.Module], classes: Collection[str], own_modules: Collection[str]
    ) -> None:
        nodes = [each for tree in trees for each in walk(tree)]
        self.libraries: set[str] = set()
        """The names that imports of libraries bind."""
        self.modules: set[str] = set()
        """Those that stand for one of the author's modules."""
        self._locals = {node: locals_of(node) for node, _ in nodes if isinstance(node, Scope)}
        self._roles = _roles([n for n, _ in nodes if isinstance(n, ast.ClassDef)], classes)
        self._functions: dict[str, list[tuple[Function, Around]]] = defaultdict(list)
        self._held: dict[Holder, set[str]] = defaultdict(set)
        for node, around in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node, own_modules)
            elif isinstance(node, Function):
                is_constructor = node.name == "__init__" and around
                name = getattr(around[-1], "name", "") if is_constructor else node.name
                self._functions[name].append((node, around))
        flows = [flow for node, around in nodes for flow in self._flows(node, around)]
        growing = True
        while growing:
            growing = False
            for holder, value, around, whole in flows:
                found = self.classes(value, around) - (set() if whole else {LIBRARY})
                growing |= not found <= self._held[holder]
                self._held[holder] |= found

    def roles(self, name: str) -> set[str]:
        """A class that is none of the assignment's has no name there, and stands for itself."""
        return self._roles.get(name, set())

    def owner(self, around: Around) -> set[str]:
        """The classes of `self` here."""
        classes = [each for each in around if isinstance(each, ast.ClassDef)]
        return self.roles(classes[-1].name) if classes else set()

    def binder(self, name: str, around: Around) -> ast.AST | None:
        """The function whose variable this name is here."""
        scopes = (each for each in reversed(around) if isinstance(each, Scope))
        return next((each for each in scopes if name in self._locals.get(each, ())), None)

    def is_library(self, node: ast.AST, around: Around) -> bool:
        return self.classes(node, around) == {LIBRARY}

    def classes(self, node: ast.AST, around: Around) -> set[str]:
        match node:
            case ast.Name("self" | "cls") | ast.Call(ast.Name("super")):
                return self.owner(around)
            case ast.Name(name) if binder := self.binder(name, around):
                return self._held[binder, name]
            case ast.Name(name) if name in self.libraries:
                return {LIBRARY}
            case ast.Name(name):
                return self.roles(name) | self._held[None, name] | self._held["member", name]
            case ast.Constant(str(name)):  # an annotation
                return self.roles(name)
            case ast.Attribute(value, name):
                if self.is_library(value, around):
                    return {LIBRARY}
                return self.roles(name) | self._held["member", name]
            case ast.Call(function, arguments):
                return self._result(function, arguments, around)
            case ast.Subscript(value, index):  # `layers[i]`, or `list[Layer]`
                found = self.classes(value, around)
                return found - {LIBRARY} or self.classes(index, around) - {LIBRARY} or found
            case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
                return self.classes(element, around)
        inside = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        return {name for each in inside for name in self.classes(each, around)} - {LIBRARY}

    def _result(self, function: ast.expr, arguments: list[ast.expr], around: Around) -> set[str]:
        """What a call gives. One of Python's or a library's hands on what it was given."""
        found = self.classes(function, around)
        name = getattr(function, "attr", None) or getattr(function, "id", "")
        if found - {LIBRARY} or (name in self._functions and not found):
            return found
        given = [*arguments, *([function.value] if isinstance(function, ast.Attribute) else [])]
        return {c for each in given for c in self.classes(each, around)} - {LIBRARY} or found

    def _note_import(self, node: ast.Import | ast.ImportFrom, own: Collection[str]) -> None:
        for alias in node.names:
            source = alias.name if isinstance(node, ast.Import) else node.module or ""
            bound = alias.asname or alias.name.partition(".")[0]
            if not getattr(node, "level", 0) and source.partition(".")[0] not in own:
                self.libraries.add(bound)
            elif isinstance(node, ast.Import) or alias.name in own:
                self.modules.add(bound)
            elif alias.name in self._roles:
                self._roles[bound] = self._roles[alias.name]

    def _flows(
        self, node: ast.AST, around: Around
    ) -> Iterator[tuple[Holder, ast.AST, Around, bool]]:
        """Where a value goes, and whether it goes there whole and not as one of several."""
        pairs: list[tuple[ast.AST, ast.AST]] = []
        match node:
            case ast.Assign(targets, value):
                pairs = [(target, value) for target in targets]
            case ast.AnnAssign(target, annotation, maybe):
                pairs = [(target, each) for each in (annotation, maybe) if each]
            case ast.AugAssign(target, _, value) | ast.NamedExpr(target, value):
                pairs = [(target, value)]
            case ast.For(target, value) | ast.comprehension(target, value):
                pairs = [(ast.Tuple([target]), value)]
            case ast.arg(name, ast.expr() as annotation):
                yield (around[-1], name), annotation, around, False
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value):
                yield ("member", getattr(around[-1], "name", "")), value, around, False
            case ast.FunctionDef(name, returns=ast.expr() as annotation):
                yield ("member", name), annotation, around, False
            case ast.Call(ast.Attribute(target, method), [*_, value]) if method in ADDING:
                pairs = [(ast.Tuple([target]), value)]
            case ast.Call():
                yield from ((holder, value, around, False) for holder, value in self._passed(node))
        for place, source in pairs:
            for holder in self._holders(place, around):
                yield holder, source, around, isinstance(place, ast.Name)

    def _passed(self, call: ast.Call) -> Iterator[tuple[Holder, ast.expr]]:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        for function, _ in self._functions.get(name, ()):
            names = [each.arg for each in parameters(function) if each.arg not in ("self", "cls")]
            yield from (((function, n), value) for n, value in zip(names, call.args, strict=False))
            yield from (((function, each.arg), each.value) for each in call.keywords if each.arg)

    def _holders(self, target: ast.AST, around: Around) -> Iterator[Holder]:
        match target:
            case ast.Name(name) if around and isinstance(around[-1], ast.ClassDef):
                yield "member", name
            case ast.Name(name):
                yield self.binder(name, around), name
            case ast.Attribute(_, name):
                yield "member", name
            case ast.Subscript(inner) | ast.Starred(inner):
                yield from self._holders(inner, around)
            case ast.Tuple(targets) | ast.List(targets):
                yield from (holder for each in targets for holder in self._holders(each, around))


def _roles(definitions: list[ast.ClassDef], classes: Collection[str]) -> dict[str, set[str]]:
    """Each class → those of the assignment that it is, inherits from, or is a base of."""
    bases = {
        each.name: {getattr(base, "id", None) or getattr(base, "attr", "") for base in each.bases}
        for each in definitions
    }

    def ancestors(name: str, seen: frozenset[str] = frozenset()) -> set[str]:
        above = bases.get(name, set()) - seen
        return {name, *(each for base in above for each in ancestors(base, seen | {name}))}

    def related(name: str) -> set[str]:
        above = {each for each in classes if each in ancestors(name)}
        return above or {each for each in classes if name in ancestors(each)} or {name}

    return {name: related(name) for name in bases} | {name: {name} for name in classes}
