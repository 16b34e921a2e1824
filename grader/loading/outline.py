"""A module's top-level statements, and the names that each one sets or alters."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.loading.damage import Damage, Parsed, parse
from grader.loading.sources import Source
from grader.sandbox.guest.loading_modules import Statement

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom

_MAX_IMPORTED = 500
_MAX_WRITTEN = 50
"""Globals followed into one function. Each of its calls is listed under each of them."""
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
FILLS = frozenset({"append", "extend", "insert", "update", "add", "setdefault", "register"})
ENROLS = ("__init_subclass__", "__subclasses__", "metaclass")
"""Words that show a base class to keep track of its subclasses."""
_ALTERS_ARGUMENT = frozenset({"setattr", "shuffle"})


@dataclass
class Module:
    path: str
    cells: list[Source]
    parsed: list[Parsed] = field(default_factory=list)
    """For each cell."""
    statements: list[Statement] = field(default_factory=list)
    nodes: list[ast.stmt] = field(default_factory=list)
    """The syntax of each statement."""
    stars: list[str] = field(default_factory=list)
    """The modules of its `from … import *`."""
    in_main: list[int] = field(default_factory=list)
    """The statements under `if __name__ == "__main__"`."""
    damage: list[Damage] = field(default_factory=list)
    writers: dict[str, list[int]] = field(default_factory=dict)
    """Name → the statements that set or alter it."""
    definitions: dict[str, list[tuple[int, ast.stmt]]] = field(default_factory=dict)
    """Name → its `def` and `class` statements, each with the top-level statement around it."""

    @cached_property
    def attributes(self) -> dict[str, set[str]]:
        """Word → each word that follows it after a dot, anywhere in the text."""
        found: dict[str, set[str]] = {}
        for cell in self.cells:
            for owner, attribute in re.findall(r"\b(\w++)\.(?=(\w+))", cell.text):
                found.setdefault(owner, set()).add(attribute)
        return found

    def definition_before(self, index: int, name: str) -> tuple[int, ast.stmt] | None:
        definitions = self.definitions.get(name, [])
        earlier = bisect_left(definitions, index, key=lambda definition: definition[0])
        return definitions[earlier - 1] if earlier else None

    def drop(self, name: str, index: int) -> None:
        """Act as if that statement did not define that name."""
        statement = self.statements[index]
        self.statements[index] = statement._replace(
            binds=[other for other in statement.binds if other != name],
            changes=[other for other in statement.changes if other != name],
        )
        self.writers[name] = [other for other in self.writers[name] if other != index]
        self.definitions[name] = [d for d in self.definitions.get(name, ()) if d[0] != index]
        if not self.writers[name]:
            del self.writers[name]
        if not self.definitions[name]:
            del self.definitions[name]

    def blank(self, index: int) -> None:
        """Act as if that statement were `pass`."""
        statement = self.statements[index]
        for name in {*statement.binds, *statement.changes, *statement.touches}:
            self.drop(name, index)
        self.statements[index] = self.statements[index]._replace(text="pass", touches=[])
        self.nodes[index] = ast.copy_location(ast.Pass(), self.nodes[index])


def outline(path: str, cells: list[Source]) -> Module:
    module = Module(path, cells)
    pieces: list[tuple[str, str, ast.stmt, bool]] = []
    for cell in cells:
        module.parsed.append(parse(cell))
        tree, text, damage = module.parsed[-1]
        module.damage += damage
        lines = text.encode().split(b"\n")
        for node, in_main in _top_level(tree.body):
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                module.stars.append(spec_of(node))
            elif spec := _file_run_by(node):
                module.stars.append(spec)
            elif isinstance(node, Import) and len(node.names) > 1:
                pieces += [(cell.file, ast.unparse(one), one, in_main) for one in _split(node)]
            else:
                pieces.append((cell.file, _text(lines, node), node, in_main))
    enrols = any(word in cell.text for cell in cells for word in ENROLS)
    effects = _Effects([node for _, _, node, _ in pieces], enrols)
    for index, (file, text, node, in_main) in enumerate(pieces):
        kind, *names = effects.of(node)
        if in_main:
            module.in_main.append(index)
            kind = "script" if kind == "value" else kind
        module.statements.append(Statement(file, first_line(node), text, kind, *names))
        module.nodes.append(node)
        for name in {name for group in names for name in group}:
            module.writers.setdefault(name, []).append(index)
        for inner in statements_in(node):
            if isinstance(inner, Definition):
                module.definitions.setdefault(inner.name, []).append((index, inner))
    return module


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def spec_of(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def statements_in(node: ast.AST, *, deep: bool = False) -> Iterator[ast.AST]:
    """A statement and those in its blocks; in functions and classes too when `deep`."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if hasattr(node, "body" if not isinstance(node, ast.Match) else "cases") and (
            deep or not isinstance(node, Definition)
        ):
            for block in reversed(_BLOCKS):
                stack += reversed(getattr(node, block, ()))


def root_name(node: ast.AST) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def called_name(call: ast.AST) -> str:
    """The `c` of `a.b.c(…)` or `c(…)`, also as a decorator without brackets."""
    function = call.func if isinstance(call, ast.Call) else call
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _top_level(body: Iterable[ast.stmt], in_main: bool = False) -> Iterator[tuple[ast.stmt, bool]]:
    for node in body:
        test = node.test if isinstance(node, ast.If) else None
        if (
            isinstance(node, ast.If)
            and isinstance(test, ast.Compare)
            and isinstance(test.ops[0], ast.Eq | ast.In | ast.Is)
            and "__name__" in (root_name(test.left), root_name(test.comparators[0]))
        ):
            yield from _top_level(node.body, True)
            yield from ((other, in_main) for other in node.orelse)
        elif not (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            yield node, in_main


def _file_run_by(node: ast.stmt) -> str | None:
    """The module that `exec(open("a.py").read())` brings in, much as `from a import *` would."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Name("exec"),
                [ast.Call(ast.Attribute(ast.Call(ast.Name("open"), [ast.Constant(str(file))])))],
            )
        ):
            parts = re.split(r"[/\\]+", re.sub(r"\.(?:py|ipynb)$", "", file))
            return ".".join(part for part in parts if part.strip(".")) or None
    return None


def _split(node: Import) -> Iterator[ast.stmt]:
    """One import for each name, so that a missing one does not take the others with it."""
    for alias in node.names[:_MAX_IMPORTED]:
        if isinstance(node, ast.Import):
            yield ast.copy_location(ast.Import([alias]), node)
        else:
            yield ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)


def _text(lines: list[bytes], node: ast.stmt) -> str:
    own = lines[first_line(node) - 1 : node.end_lineno]
    start = 0 if hasattr(node, "body") or isinstance(node, ast.Match) else node.col_offset
    if len(own) == 1:
        own = [own[0][start : node.end_col_offset]]
    else:
        own[0], own[-1] = own[0][start:], own[-1][: node.end_col_offset]
    return b"\n".join(own).decode(errors="replace").lstrip("\f")


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    """What one statement assigns to, tuples opened."""
    stack = list(node.targets) if isinstance(node, ast.Assign) else []
    if isinstance(node, ast.For | ast.AugAssign) or (
        isinstance(node, ast.AnnAssign) and node.value
    ):
        stack.append(node.target)
    elif isinstance(node, ast.With):
        stack += [item.optional_vars for item in node.items if item.optional_vars]
    while stack:
        target = stack.pop()
        if isinstance(target, ast.Tuple | ast.List):
            stack += target.elts
        else:
            yield target.value if isinstance(target, ast.Starred) else target


def _bound(node: ast.AST) -> list[str]:
    if isinstance(node, Definition):
        return [node.name]
    if isinstance(node, Import):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return [target.id for target in _targets(node) if isinstance(target, ast.Name)]


def _call(node: ast.AST) -> ast.Call | None:
    value = node.value if isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign) else None
    return value if isinstance(value, ast.Call) else None


class _Effects:
    """Tells what a statement does to the module's names, knowing which of them are variables."""

    def __init__(self, nodes: Sequence[ast.stmt], enrols: bool) -> None:
        self.enrols = enrols
        """Whether a base class keeps track of its subclasses."""
        self.code: dict[str, ast.AST] = {}
        self.variables: set[str] = set()
        self._written: dict[str, set[str]] = {}
        for node in nodes:
            for inner in statements_in(node):
                if isinstance(inner, Definition | Import):
                    self.code |= dict.fromkeys(_bound(inner), inner)
                else:
                    self.variables.update(_bound(inner))

    def of(self, node: ast.stmt) -> tuple[str, list[str], list[str], list[str]]:
        """The last four fields of its `Statement`."""
        if isinstance(node, Import):
            dotted = "." in node.names[0].name and not node.names[0].asname
            return ("import", [], _bound(node), []) if dotted else ("import", _bound(node), [], [])
        if isinstance(node, Definition):
            return "definition", [node.name], sorted(self._registers(node) - {node.name}), []
        inside = list(statements_in(node))
        simple = len(inside) == 1 and not isinstance(node, ast.AugAssign)
        binds = _bound(node) if simple else []
        filled = {name for inner in inside for name in self._filled(inner)}
        changes = filled.union(*map(_bound, inside))
        touched = set().union(*map(self._touched, inside))
        kind = "value"
        if self._is_script(node, inside, bool(filled)):
            kind = "script"
        elif any(isinstance(inner, Definition | Import) for inner in inside):
            kind = "definition"
        return kind, binds, sorted(changes - {*binds}), sorted(touched - changes)

    def _is_script(self, node: ast.stmt, inside: list[ast.AST], fills: bool) -> bool:
        if len(inside) > 1 and not fills:
            calls = (root_name(call) for inner in inside if (call := _call(inner)))
            return isinstance(node, ast.For | ast.While) or any(
                name in self.variables or isinstance(self.code.get(name), Definition)
                for name in calls
            )
        if isinstance(node, ast.Assign) and (shadowed := set(_bound(node)) & self.code.keys()):
            # `f = cache(f)` is part of the definition; `relu = relu(x)` is a demonstration.
            arguments = getattr(node.value, "args", [])
            wraps = isinstance(arguments, list) and shadowed & set(map(root_name, arguments))
            return not (wraps or isinstance(node.value, ast.Lambda | ast.Name))
        return False

    def _filled(self, node: ast.AST, depth: int = 0) -> set[str]:
        """Names whose value this statement builds up: `table[k] = v`, `Class.method = f`."""
        names = {root_name(each) for each in _targets(node) if not isinstance(each, ast.Name)}
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute):
            # `saved = Class.method` must run before a later statement replaces the method.
            owner = getattr(node.value.value, "id", "")
            names |= {owner} if isinstance(self.code.get(owner), ast.ClassDef) else set()
        if call := _call(node):
            name = called_name(call)
            if name in _ALTERS_ARGUMENT and call.args:
                names.add(root_name(call.args[0]))
            elif name in FILLS and root_name(call) in self.variables:
                names.add(root_name(call))
            elif isinstance(call.func, ast.Name) and not depth:
                return self._writes(name, call) | (names & self.variables)
        # A class may have come by `import *`, which leaves no trace of its name.
        return {n for n in names if n in self.variables or n in self.code or n[:1].isupper()}

    def _touched(self, node: ast.AST) -> set[str]:
        """Variables that a call may alter: `model.fit(…)`, `train(model)`."""
        if not (call := _call(node)):
            return set()
        names = {root_name(call)} if isinstance(call.func, ast.Attribute) else set()
        if isinstance(call.func, ast.Name) and isinstance(self.code.get(call.func.id), Function):
            names |= {each.id for each in call.args if isinstance(each, ast.Name)}
        return names & self.variables

    def _registers(self, node: Definition) -> set[str]:
        """What its decorators alter: `@register("relu")`, `@method_of(Layer)`."""
        bases = node.bases if self.enrols and isinstance(node, ast.ClassDef) else []
        names = set(map(root_name, bases)) & self.code.keys()
        for decorator in node.decorator_list:
            names |= self._writes(root_name(decorator), decorator)
            if called_name(decorator) in FILLS:
                names.add(root_name(decorator))
        return names

    def _writes(self, name: str, call: ast.expr) -> set[str]:
        """The globals that a call of one of the module's own functions sets or fills."""
        function = self.code.get(name)
        if not isinstance(function, Function):
            return set()
        if name not in self._written:
            inside = list(statements_in(function, deep=True))
            local = {name for inner in inside for name in _bound(inner)}
            local |= {argument.arg for argument in function.args.args}
            written = {name for inner in inside for name in self._filled(inner, 1)} - local
            written.update(*(inner.names for inner in inside if isinstance(inner, ast.Global)))
            if any(called_name(_call(inner) or inner) == "setattr" for inner in inside):
                written.add("")
            self._written[name] = written if len(written) <= _MAX_WRITTEN else set()
        written = self._written[name]
        if "" in written:  # it attaches something to a class that it is given
            given = {root_name(each) for each in getattr(call, "args", ())}
            return written - {""} | {n for n in given if isinstance(self.code.get(n), ast.ClassDef)}
        return written
