"""Small changes to a piece of Python, of the kinds that people make by mistake."""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.assignment.starter import Function, parse

OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
PAIRS = (
    *(("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("sum", "mean")),
    *(("any", "all"), ("zeros", "ones"), ("lower", "upper"), ("startswith", "endswith")),
)
OPPOSITES = {one: other for pair in PAIRS for one, other in (pair, pair[::-1])}
ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
SYMMETRIC = ("min", "max", "minimum", "maximum")
DROPPED = (ast.Assign, ast.AugAssign, ast.Expr, ast.Raise, ast.Break, ast.Continue)


class Change(NamedTuple):
    line: int
    old: str
    new: str
    text: str
    """The whole piece of code, changed."""


def changes(text: str, where: str, variables: tuple[str, ...] = ()) -> Iterator[Change]:
    """Each change to a function's body, or to the value given to one of `variables`."""
    lines = text.encode().split(b"\n")  # the tree counts columns in bytes
    seen = {ast.dump(tree := parse(text, where))}
    for node in _changeable(tree, variables):
        for other in _others(node):
            new = ast.unparse(other)
            before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
            after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
            middle = f"({new})" if isinstance(node, ast.expr) else new
            changed = b"\n".join(before).decode() + middle + b"\n".join(after).decode()
            if (shape := ast.dump(parse(changed, where))) not in seen:
                seen.add(shape)
                yield Change(node.lineno, ast.unparse(node), new, changed)


def _changeable(node: ast.AST, variables: tuple[str, ...]) -> Iterator[Any]:
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, Function):
            for statement in inner.body:
                yield from _walk(statement)
        elif isinstance(inner, ast.Assign | ast.AnnAssign):
            names = (each for each in ast.walk(inner) if isinstance(each, ast.Name))
            stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            if inner.value and stored & set(variables):
                yield from _walk(inner.value)
        else:
            yield from _changeable(inner, variables)


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Without what no check should depend on: docstrings, prints, wording and annotations."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.JoinedStr():
            return
        case ast.If(body=[ast.Expr(ast.Call(ast.Name("print")))], orelse=[]):
            return
        case ast.Assert() | ast.arguments() | ast.pattern():
            return
    if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        yield node
    hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
    for inner in () if isinstance(node, ast.Raise) else ast.iter_child_nodes(node):
        if inner not in hints:
            yield from _walk(inner)


def _others(node: ast.AST) -> Iterator[ast.AST]:
    """What a person might have written in its place."""

    def but(**fields: Any) -> ast.AST:
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    if isinstance(node, DROPPED):
        yield ast.Pass()
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (but(op=operator()) for operator in OPERATORS.get(type(node.op), ()))
    match node:
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            if isinstance(operator, ORDERED):
                yield but(left=right, right=left)
        case ast.Compare(ops=[comparison, *rest]):
            yield from (but(ops=[other(), *rest]) for other in OPERATORS[type(comparison)])
        case ast.UnaryOp(operand=operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Call(function, arguments, keywords):
            name = getattr(function, "attr", None) or getattr(function, "id", "")
            if name in OPPOSITES and isinstance(function, ast.Attribute):
                yield but(func=ast.Attribute(function.value, OPPOSITES[name]))
            elif name in OPPOSITES:
                yield but(func=ast.Name(OPPOSITES[name]))
            if len(arguments) > 1 and name not in SYMMETRIC:
                yield but(args=[*arguments[:-2], arguments[-1], arguments[-2]])
            if len(arguments) == 1 and not isinstance(arguments[0], ast.Starred):
                yield arguments[0]
            if not arguments and isinstance(function, ast.Attribute):
                yield function.value
            for keyword in keywords:
                yield but(keywords=[other for other in keywords if other is not keyword])
