"""How much of a definition is written, to tell the work from a starter or a draft.

Only code is looked at. A TODO comment is evidence of nothing.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence

from grader.loading.damage import LOST
from grader.loading.outline import Function, Module, called_name, root_name, statements_in

DAMAGED = 0.5
"""What a method with a syntax error counts for: more than a blank, less than a whole one."""

_MAX_BASES = 20

Essence = list[str]


def progress(node: ast.AST | None, damaged: bool = False, given: Sequence[Essence] = ()) -> float:
    """0 for a placeholder, 1 for a function or value that computes something.

    `given` are the starter's unfinished functions.
    """
    if node is None:
        return 0.0
    if not isinstance(node, Function):
        return float(not isinstance(node, ast.Constant) or node.value not in (None, ...))
    zeros: set[str] = set()
    computes = False
    for statement in node.body:
        if isinstance(statement, ast.Raise):
            # After cases that return, it only refuses the others.
            inside = (inner for each in node.body for inner in statements_in(each))
            early = any(isinstance(i, ast.Return) and i.lineno <= statement.lineno for i in inside)
            if not early or essence(node) in given:
                return 0.0
            break
        computes = computes or _computes(statement, zeros)
        if isinstance(statement, ast.Return):
            break
    if computes and damaged:
        values = (getattr(inner, "value", node) for inner in statements_in(node, deep=True))
        return DAMAGED if any(called_name(value) == LOST for value in values) else 1.0
    return float(computes)


def _computes(statement: ast.stmt, zeros: set[str]) -> bool:
    """False for `pass`, `x = 0`, `return x.T`, and a product with a name just set to 0."""
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Return | ast.Expr):
        return not isinstance(statement, ast.Pass)
    value = statement.value
    if isinstance(value, ast.Constant):
        if isinstance(statement, ast.Assign) and not value.value:
            zeros.update(each.id for each in statement.targets if isinstance(each, ast.Name))
        return isinstance(statement, ast.Return) and bool(value.value)
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult):
        return root_name(value.right) not in zeros
    while isinstance(value, ast.Attribute):
        value = value.value  # `f(x).T` computes as much as `f(x)`
    return value is not None and not isinstance(value, ast.Name)


def own_methods(node: ast.ClassDef) -> dict[str, ast.AST]:
    found: dict[str, ast.AST] = {}
    for member in node.body:
        if isinstance(member, Function):
            found[member.name] = member
        elif isinstance(member, ast.Assign):
            found[root_name(member.targets[0])] = found.get(root_name(member.value), member.value)
    return found


def attached(module: Module, name: str, indices: Sequence[int]) -> dict[str, ast.AST]:
    """The methods that these statements give to the class afterwards."""
    found: dict[str, ast.AST] = {}
    for index in indices:
        node = module.nodes[index]
        if module.statements[index].kind == "script" or name in module.statements[index].binds:
            continue
        match node:
            case ast.Assign([ast.Attribute(attr=member)], value) | ast.Expr(
                ast.Call(ast.Name("setattr"), [_, ast.Constant(str(member)), value])
            ):
                earlier = module.definition_before(index, root_name(value))
                found[member] = earlier[1] if earlier else value
            case ast.FunctionDef():
                found[node.name] = node
    return found


def lineage(
    modules: Mapping[str, Module], module: Module, index: int, node: ast.ClassDef
) -> Iterator[tuple[Module, int, ast.ClassDef]]:
    """A class, then those of its bases that are in the hand-in."""
    queue, seen = [(module, index, node)], {id(node)}
    while queue and len(seen) <= _MAX_BASES:
        module, index, node = queue.pop(0)
        yield module, index, node
        for base in node.bases[:_MAX_BASES]:
            found = find_class(modules, module, index, called_name(base))
            if found and id(found[2]) not in seen:
                seen.add(id(found[2]))
                queue.append(found)


def find_class(
    modules: Mapping[str, Module], module: Module, before: int, name: str
) -> tuple[Module, int, ast.ClassDef] | None:
    """The class that `name` most likely means at a place in a module."""
    earlier = module.definition_before(before, name)
    if earlier and isinstance(earlier[1], ast.ClassDef):
        return module, earlier[0], earlier[1]
    for index in module.writers.get(name, ())[:1]:
        if isinstance(imported := module.nodes[index], ast.ImportFrom):
            name = imported.names[0].name
    for other in modules.values():
        for index, node in other.definitions.get(name, ())[-1:] if other is not module else ():
            if isinstance(node, ast.ClassDef):
                return other, index, node
    return None


def essence(node: ast.AST) -> Essence:
    """Equal for definitions that differ only in comments, layout, annotations and prints."""
    if isinstance(node, ast.ClassDef):
        return [part for member in node.body for part in essence(member)]
    try:
        return [
            ast.dump(statement)
            for statement in (node.body if isinstance(node, Function) else [node])
            if not isinstance(statement, ast.Expr)
            or not (
                isinstance(statement.value, ast.Constant) or root_name(statement.value) == "print"
            )
        ]
    except RecursionError:
        return [str(id(node))]
