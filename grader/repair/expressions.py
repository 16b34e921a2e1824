"""Other slips within one statement: an operator, a constant, a variable, an argument, a call."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

from grader.loading.outline import called_name
from grader.repair.code import VIEWS, Routine, own_parts, variable_of
from grader.repair.edits import CodeEdit, Splice
from grader.repair.typos import NUMPY

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.MatMult: "@",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.And: "and",
    ast.Or: "or",
}
MISTAKEN_FOR = {
    "+": "- *",
    "-": "+ *",
    "*": "@ ** / + -",
    "/": "// - + *",
    "@": "*",
    "**": "*",
    "//": "/ %",
    "%": "// /",
    "&": "* |",
    "|": "&",
    "^": "*",
    "and": "or",
    "or": "and",
    "<": "<= > >=",
    "<=": "< >= > ==",
    ">": ">= < <=",
    ">=": "> <= < ==",
    "==": "!= >= <= < > is",
    "!=": "== is_not",
    "is": "is_not ==",
    "is not": "is",
    "in": "not_in",
    "not in": "in",
}
"""The likeliest first."""
ALIKE = (
    "sum mean max",
    "maximum minimum max min",
    "argmax argmin max",
    "abs square sqrt",
    "dot multiply outer add subtract divide",
    "matmul multiply",
    "exp log",
    "tanh tan arctan sinh",
    "zeros ones empty",
    "zeros_like ones_like",
    "rand randn",
    "uniform normal randint",
    "append extend add push",
    "any all",
    "lower upper",
    "round floor ceil",
    "reversed sorted list",
    "int float",
)
"""Functions that are taken for one another."""
PRODUCTS = ("dot", "matmul", "multiply", "outer", "inner")
REDUCES = ("sum", "mean", "max", "min", "argmax", "argmin", "average")
AROUND = {
    "{}()": 3.5,
    "{}.T": 1.0,
    "-{}": 1.6,
    "{}.copy()": 2.8,
    "{} ** 2": 2.8,
    "{} - 1": 3.2,
    "{} + 1": 3.4,
    "{}.flatten()": 3.0,
    "{}.reshape(-1, 1)": 3.2,
    "np.array({})": 4.2,
    "len({})": 4.5,
    "{}[0]": 4.5,
    "{}[-1]": 4.5,
    "{}.shape[0]": 4.5,
    "{}.shape[1]": 4.5,
    "np.mean({})": 3.5,
    "np.sum({}, axis=1, keepdims=True)": 3.4,
    "np.mean({}, axis=1, keepdims=True)": 3.5,
}
"""What is often left out around a value, with its rarity."""

Option = tuple[str, str, float]
"""Other text for a node, the sort of that change, and its rarity."""


def expression_edits(routine: Routine, statement: Any) -> Iterator[CodeEdit]:
    variables = routine.variables(statement)
    # The lambdas of a table are routines of their own.
    for node, path in values_in(statement, in_lambdas=bool(routine.name)):
        old = routine.text(node)
        for new, change, rarity in _options(routine, node, variables, len(path)):
            if new != old:
                twin = (path, new.replace(routine.operand(node), "").replace(old, ""))
                yield routine.edit(routine.replacing(node, new), change, rarity, twin=twin)
        yield from _in_place(routine, node, path)
        if isinstance(node, ast.Call):
            yield from _keywords(routine, node, variables)
    yield from _every_use(routine, statement, variables)
    yield from _target(routine, statement, variables)


def values_in(statement: Any, in_lambdas: bool = True) -> Iterator[tuple[Any, tuple[object, ...]]]:
    """Each value that a statement computes with, and the way to it."""
    pending: list[tuple[Any, tuple[object, ...]]] = [(each, ()) for each in own_parts(statement)]
    for node, path in pending:
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.JoinedStr) or variable_of(node) in ("np", "numpy", "math", "self"):
            continue
        if isinstance(node, ast.expr) and is_read and not isinstance(node, ast.Starred):
            yield node, path
        if variable_of(node) or (isinstance(node, ast.Lambda) and not in_lambdas):
            continue
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):  # what is called is no value, but its owner may be
            owner = node.func.value if isinstance(node.func, ast.Attribute) else None
            children[:1] = [owner] if owner and variable_of(owner) != "np.random" else []
        pending += [(child, (*path, index)) for index, child in enumerate(children)]


def _options(
    routine: Routine, node: Any, variables: dict[str, float], depth: int
) -> Iterator[Option]:
    text, operand = routine.text, routine.operand
    match node:
        case ast.Constant(value):
            yield from (
                (repr(new), "constant", rarity) for new, rarity in _constants(routine, value)
            )
            if value is not None:
                rare = 2.6 if depth else 1
                yield from ((name, "variable", rare + rarity) for name, rarity in variables.items())
            return
        case ast.Slice():
            return
        case ast.BinOp(left, operator, right):
            if isinstance(operator, ast.Sub | ast.Div | ast.Pow):
                yield f"{operand(right)} {SIGNS[type(operator)]} {operand(left)}", "order", 1
            if isinstance(operator, ast.MatMult | ast.Mult):
                yield from _products(routine, left, right, isinstance(operator, ast.Mult))
        case ast.UnaryOp(operand=inner):
            yield text(inner), "sign", 1.2
        case ast.Attribute(inner, name) if name in VIEWS:
            yield text(inner), "transpose" if name == "T" else "extra", 1
            if name == "size":
                yield from ((f"{operand(inner)}.shape[{i}]", "axis", 1.5) for i in (0, 1))
        case ast.Subscript(inner, index):
            if isinstance(routine.parents[node], ast.Return | ast.Assign):
                yield f"{text(node)}()", "missing", 1.5  # a table may hold classes
            yield text(inner), "extra", 2
            if isinstance(inner, ast.Call) and inner.args:  # it wanted one value, and no more done
                yield from ((f"{f}({text(inner.args[0])})", "call", 1.5) for f in routine.callees)
            if isinstance(index, ast.Slice):
                for other in ("::-1", ":-1", "1:"):
                    yield f"{operand(inner)}[{other}]", "range", 1
        case ast.Call():
            yield from _calls(routine, node, variables)
        case ast.IfExp(test, body, other):
            yield f"{text(other)} if {text(test)} else {text(body)}", "order", 2
            yield f"np.where({text(test)}, {text(body)}, {text(other)})", "call", 1
        case ast.Attribute(_, name) if name in routine.code.signatures:
            for argument, rarity in variables.items():
                yield f"{text(node)}({argument})", "argument", 1.5 + rarity
        case ast.Tuple([first, second]) | ast.List([first, second]):
            pair = f"{text(second)}, {text(first)}"
            yield f"({pair})" if isinstance(node, ast.Tuple) else f"[{pair}]", "order", 1.3
            yield text(first), "extra", 3
        case ast.BoolOp(operator, values):  # each is an array, or None
            tested = [v.left if isinstance(v, ast.Compare) else v for v in values]
            if all(map(variable_of, tested)):
                tests = (f"{text(each)} is not None" for each in tested)
                yield f" {SIGNS[type(operator)]} ".join(tests), "missing", 1
        case ast.Name(name) if routine.code.definitions[name] and name not in variables:
            for other in list(routine.code.unary.get("", ()))[:12]:  # a function in a table
                yield other, "call", 2 if routine.code.words[other] > 1 else -1
    if isinstance(node, ast.Compare | ast.BoolOp) or isinstance(routine.parents[node], ast.If):
        yield f"not {operand(node)}", "sign", 3
    if variable_of(node) and isinstance(routine.parents[node], ast.If | ast.BoolOp):
        yield f"{text(node)} is not None", "missing", 2
    if isinstance(node, ast.Compare):
        yield text(node.left), "extra", 3
        yield f"{operand(node)} * 1.0", "missing", 3
    elif not isinstance(node, ast.Tuple | ast.List | ast.Dict | ast.Lambda | ast.BoolOp):
        yield from _additions(routine, node, variables, depth)
    if depth <= 1:
        inside = (each for each, path in values_in(ast.Expr(node)) if len(path) > 1)
        yield from (
            (text(each), "extra", 3) for each in inside if not isinstance(each, ast.Constant)
        )
    if variable_of(node):
        parent = routine.parents[node]
        is_choice = isinstance(parent, ast.Call) and called_name(parent) == "where"
        yield from ((number, "constant", 0.5 if is_choice else 3.5) for number in "10" if depth)
        yield from ((name, "variable", 1.8 + rarity) for name, rarity in variables.items())
        if isinstance(node, ast.Attribute) and variable_of(node.value) != "self":
            is_function = node.attr in routine.code.definitions
            others = sorted(routine.code.definitions if is_function else routine.code.members)
            for name in filter(str.isidentifier, others[:30]):
                yield f"{text(node.value)}.{name}", "variable", 1.8 if is_function else 3.5
    elif depth <= 1 or isinstance(node, ast.Attribute | ast.Subscript):
        rare = 2.2 if isinstance(node, ast.Attribute | ast.Subscript) else 3.6
        yield from ((name, "variable", rare + rarity) for name, rarity in variables.items())


def _constants(routine: Routine, value: object) -> Iterator[tuple[object, float]]:
    if isinstance(value, bool):
        yield not value, 1.5
    elif isinstance(value, int | float):
        whole = [(value + 1, 1.5), (value - 1, 1.5)] if value == int(min(value, 1e9)) else []
        yield from [*whole, (-value, 2.0), (0, 2.5), (1, 2.3), (0.5, 2.3), (2, 2.8), (-1, 2.8)]
        yield from [(float(value), 2.0)] if isinstance(value, int) and abs(value) < 2 else []
    elif isinstance(value, str) and value.isidentifier():
        yield from ((other, 2.5) for other in sorted(routine.code.strings)[:20])
    elif isinstance(value, str) and "->" in value and len(value) < 20:  # `einsum`
        for at in (i for i in range(len(value) - 1) if value[i : i + 2].isalpha()):
            yield value[:at] + value[at + 1] + value[at] + value[at + 2 :], 2


def _additions(
    routine: Routine, node: Any, variables: dict[str, float], depth: int
) -> Iterator[Option]:
    text, operand = routine.text(node), routine.operand(node)
    deep = 0.3 * min(depth, 3)
    for around, rarity in AROUND.items():
        if around == "{}.T" and isinstance(routine.parents[node], ast.Attribute):
            rarity += 2  # another edit says the same more plainly
        if around == "{}.copy()" and not depth and isinstance(node, ast.Attribute):
            rarity -= 2.5  # it was meant to keep a value that then changes
        parent = routine.parents[node]
        if around.endswith(" 1") and isinstance(parent, ast.Subscript) and parent.slice is node:
            rarity -= 2  # an index that is off by one
        if isinstance(node, ast.Call) and isinstance(parent, ast.Assign):
            # The same edit can be made where the variable is read.
            rarity += 0.8 * bool(routine.reads[variable_of(parent.targets[0])])
        change = {"{}.T": "transpose", "-{}": "sign"}.get(around, "missing")
        yield around.format(text if "({}" in around else operand), change, rarity + deep / 2
    for callee in routine.callees:
        yield f"{callee}({text})", "missing", (2.2 if variable_of(node) else 3) + deep / 2
    parent = routine.parents[node]
    if isinstance(parent, ast.For | ast.comprehension):
        for around in ("reversed({})", "range({})", "range(len({}))", "enumerate({})"):
            yield around.format(text), "range", 1.5 if around[:2] == "re" else 2.5
        yield f"reversed(list({text}))", "range", 3
    if isinstance(parent, ast.Return):
        for name, rarity in variables.items():
            yield f"{text}, {name}", "missing", 3.5 + rarity
            yield f"{name}, {text}", "missing", 3.5 + rarity
    if depth <= 1:
        for (name, rarity), sign in product(variables.items(), "*+/-"):
            rarity += 3.4 + deep + 0.2 * "*+/-".index(sign) + 0.6 * (name in text)
            # A neighbouring statement may have the very term that this one lacks.
            is_near = (type(parent), sign, name) in routine.terms and name not in text
            yield f"{operand} {sign} {name}", "missing", rarity - 2.3 * is_near
            if sign == "*":
                yield f"{operand} @ {name}.T", "missing", rarity + 1
                yield f"{name}.T @ {operand}", "missing", rarity + 1
                yield f"{operand} / {name}.shape[1]", "missing", rarity + 1.5


def _products(routine: Routine, left: Any, right: Any, by_element: bool) -> Iterator[Option]:
    """A matrix product in either order, with either side turned."""

    def sides(node: Any) -> list[str]:
        turned = isinstance(node, ast.Attribute) and node.attr == "T"
        own = routine.operand(node)
        return [own, routine.operand(node.value) if turned else f"{own}.T"]

    if isinstance(left, ast.Constant) or isinstance(right, ast.Constant):
        return
    for (i, one), (j, other) in product(enumerate(sides(left)), enumerate(sides(right))):
        rarity = 1 + 0.5 * (i + j) + by_element
        yield f"{other} @ {one}", "order", rarity
        if i + j > 1 or (by_element and i + j):
            yield f"{one} @ {other}", "transpose", rarity


def _calls(routine: Routine, node: ast.Call, variables: dict[str, float]) -> Iterator[Option]:
    text, operand = routine.text, routine.operand
    name, function = called_name(node), text(node.func)
    arguments, keywords = [text(each) for each in node.args], [text(each) for each in node.keywords]
    owner: Any = node.func.value if isinstance(node.func, ast.Attribute) else None
    of_value = owner is not None and not text(owner).startswith(("np", "numpy", "math"))
    operands = [owner] * of_value + node.args

    def call(*parts: str) -> str:
        return f"{function}({', '.join(parts)})"

    for each in operands[:2]:
        yield text(each), "extra", 1.4
        if name in REDUCES:
            yield f"{operand(each)}.T", "extra", 2.2
    if name in ("reshape", "flatten", "ravel", "resize") and operands:
        yield f"{operand(operands[0])}.T", "transpose", 0.8
        yield f"{operand(operands[0])}.reshape(-1, 1)", "missing", 2
    if name == "len" and operands:
        yield f"{operand(operands[0])}.shape[1]", "axis", 1.5
        yield f"{operand(operands[0])}.size", "axis", 2
    if name in ("abs", "sqrt", "exp") and operands:
        yield f"{operand(operands[0])} ** 2", "call", 2
    if name in ("max", "min") and len(node.args) + len(node.keywords) == 2:
        yield f"np.{name}imum({', '.join([*arguments, *keywords])})", "call", 0.5
    if name in PRODUCTS and len(operands) == 2:
        yield f"{operand(operands[0])} * {operand(operands[1])}", "operator", 1.2
        yield from _products(routine, operands[0], operands[1], name not in PRODUCTS[:2])
    if name in routine.code.signatures and len(arguments) > 1:  # those of a call beside it
        others = (n for n in routine.nodes if isinstance(n, ast.Call) and n is not node)
        for other in (n for n in others if len(n.args) == len(arguments)):
            gap = min(abs(other.lineno - node.lineno), 10) / 10
            yield call(*map(text, other.args), *keywords), "argument", 1 + gap
    if name == "range":
        yield from _ranges(routine, node)
    if name in REDUCES and operands:
        for axis, kept in product((1, 0), (", keepdims=True", "")):
            yield f"np.{name}({text(operands[0])}, axis={axis}{kept})", "axis", 1.3
        yield f"np.{name}({text(operands[0])})", "axis", 2
    for i, j in combinations(range(min(len(arguments), 5)), 2):
        swapped = list(arguments)
        swapped[i], swapped[j] = swapped[j], swapped[i]
        yield call(*swapped, *keywords), "order", 3 if name == "where" and not i else 1.1
    for first, second in combinations(node.keywords[:5], 2):
        values = {first: second.value, second: first.value}
        crossed = (f"{k.arg}={text(values.get(k, k.value))}" for k in node.keywords)
        yield call(*arguments, *crossed), "order", 1.5
    parts = [*arguments, *keywords]
    for index in range(len(parts)):
        yield call(*parts[:index], *parts[index + 1 :]), "argument", 2.2
    if (parameters := routine.code.signatures.get(name)) is not None:
        for index in range(len(arguments) + 1) if len(parts) < len(parameters) else ():
            for value, rarity in variables.items():
                yield call(*parts[:index], value, *parts[index:]), "argument", 2.5 + rarity
    elif name in ("maximum", "minimum", "where", "power", "uniform") and len(parts) < 3:
        for index, value in product(range(len(arguments) + 1), ("0", "1", "2")):
            yield call(*parts[:index], value, *parts[index:]), "argument", 3
    if name in ("zeros", "ones", "full", "empty") and arguments:
        yield f"np.random.uniform(-1, 1, {arguments[0]})", "call", 0.5
    if name == "insert" and of_value and len(arguments) == 2:
        yield f"{operand(owner)}.append({arguments[1]})", "call", 1
    if name == "fromkeys" and len(arguments) == 2:
        yield f"{{key: {arguments[1]} for key in {arguments[0]}}}", "call", -3


def _keywords(routine: Routine, node: ast.Call, variables: dict[str, float]) -> Iterator[CodeEdit]:
    """An argument that one of the student's own functions is not given."""
    script, given = routine.script, {each.arg for each in node.keywords}
    last = max((script.span(each) for each in (*node.args, *node.keywords)), default=None)
    at = last[1] if last else script.span(node)[1] - 1
    for parameter in routine.code.signatures.get(called_name(node), [])[len(node.args) :]:
        for value, rarity in () if parameter in given else variables.items():
            rarity += 2.5 * (routine.code.definitions[called_name(node)] > 1)
            rarity += 0 if parameter in value or value in parameter else 3.5
            splice = Splice(at, at, f"{', ' if last else ''}{parameter}={value}")
            yield routine.edit(splice, "argument", rarity, marks=(last or script.span(node),))


def _ranges(routine: Routine, node: ast.Call) -> Iterator[Option]:
    """Counting down, with both ends right."""
    for each in node.args[:2]:
        inner = each.left if isinstance(each, ast.BinOp) else each
        if not isinstance(inner, ast.Constant | ast.UnaryOp):
            yield f"range({routine.operand(inner)} - 1, -1, -1)", "range", 2
            yield f"range({routine.text(inner)})", "range", 2
            yield f"range({routine.operand(inner)} - 1)", "range", 2.2


def _in_place(routine: Routine, node: Any, path: tuple[object, ...]) -> Iterator[CodeEdit]:
    """Edits of one sign or word, which leave the rest as it is."""
    script = routine.script
    if isinstance(node, ast.BinOp | ast.Compare | ast.BoolOp):
        operator: ast.AST
        if isinstance(node, ast.BinOp):
            left, operator, right = node.left, node.op, node.right
            for kept, gone in ((left, right), (right, left)):
                splice = routine.replacing(node, routine.text(kept))
                rarity = 1.1 if kept is left and isinstance(operator, ast.Mult | ast.Div) else 1.6
                yield routine.edit(splice, "extra", rarity, twin=(routine.text(gone), "gone"))
        elif isinstance(node, ast.Compare):
            left, operator, right = node.left, node.ops[0], node.comparators[0]
        else:
            left, operator, right = node.values[0], node.op, node.values[1]
        sign = SIGNS.get(type(operator), "?")
        at = script.text.find(sign, script.span(left)[1], script.span(right)[0])
        signs = MISTAKEN_FOR.get(sign, "").split() if at >= 0 else []
        if any(isinstance(getattr(side, "value", 0), str) for side in (left, right)):
            signs = signs[:1]  # nobody meant to compare names by the alphabet
        for rank, other in enumerate(signs):
            splice = Splice(at, at + len(sign), other.replace("_", " "))
            yield routine.edit(splice, "operator", 1 + rank / 3, twin=(path, sign, other))
    if isinstance(node, ast.Call):
        name, function = called_name(node), routine.text(node.func)
        owner = function.removesuffix(name)
        others = {
            owner + other: 1.5
            for group in ALIKE
            if name in group.split()
            for other in group.split()
        }
        if owner in ("math.", "") and name in NUMPY and name not in routine.code.signatures:
            others |= {f"np.{name}": 0.5}
        if name in routine.code.signatures or function in routine.callees:
            siblings = (
                r.name for r in routine.code.routines if r.name and bool(r.owner) == bool(owner)
            )
            others |= {owner + sibling: 2.5 for sibling in list(siblings)[:30]}
            others |= dict.fromkeys(routine.callees, 1.8)
        elif variable_of(node.func) in routine.variables(node):  # an object, not its method
            others |= {f"{function}.{n}": 1.5 for ns in routine.code.unary.values() for n in ns}
        if owner == "self.":
            local = (each for each in routine.variables(node) if "." not in each)
            others |= {f"{each}.{name}": 2 for each in local}
        for other, rarity in others.items():
            if other != function:
                splice = Splice(*script.span(node.func), other)
                yield routine.edit(splice, "call", rarity, twin=(name, other))


def _every_use(routine: Routine, statement: Any, variables: dict[str, float]) -> Iterator[CodeEdit]:
    """A variable that is wrong each time that the statement uses it, as in `z * (1 - z)`."""
    uses: dict[str, list[Any]] = {}
    for node, _ in values_in(statement) if routine.name else ():
        uses.setdefault(variable_of(node), []).append(node)
    for name, nodes in uses.items():
        if name and len(nodes) > 1:
            others = variables | {f"{callee}({name})": 0.0 for callee in routine.callees}
            for other, rarity in others.items():
                splices = tuple(routine.replacing(node, other) for node in nodes)
                yield routine.edit(splices, "variable", 2 + rarity)


def _target(routine: Routine, statement: Any, variables: dict[str, float]) -> Iterator[CodeEdit]:
    """Where a value is put, and whether it replaces what was there."""
    target: Any
    if isinstance(statement, ast.AugAssign):
        target, sign = statement.target, SIGNS.get(type(statement.op), "?") + "="
    elif isinstance(statement, ast.Assign):
        target, sign = statement.targets[-1], "="
    else:
        target, sign = getattr(statement, "target", None), ""
    if target is None:
        return
    script, value = routine.script, getattr(statement, "value", None)
    if sign and (at := script.text.find(sign, script.span(target)[1])) >= 0:
        for other, rarity in {"-=": 1.0, "+=": 1.2, "=": 1.2, "*=": 2.5}.items():
            if other != sign:
                splice = Splice(at, at + len(sign), other)
                rarity += (sign == "=") - 2.5 * (other == "+=" and _is_a_total(routine, statement))
                yield routine.edit(splice, "operator", rarity, twin=(sign, other))
        if sign != "=":  # in place, an array keeps its type and is shared
            anew = f"= {routine.text(target)} {sign[:-1]} {routine.operand(statement.value)}"
            splice = Splice(at, script.span(statement)[1], anew)
            is_callers = variable_of(target) in routine.parameters
            yield routine.edit(splice, "operator", -3 if is_callers else 2.8, twin=(sign, "anew"))
        elif isinstance(value, ast.BinOp) and routine.text(value.left) == routine.text(target):
            # Only in place does it change the array that a loop or a caller has given it.
            in_place = f"{SIGNS.get(type(value.op), '+')}= {routine.text(value.right)}"
            is_lent = variable_of(target) in (*routine.parameters, *routine.stores)
            splice = Splice(at, script.span(statement)[1], in_place)
            yield routine.edit(splice, "operator", 1 if is_lent else 3, twin=(sign, "in place"))
        elif variable_of(target) and variable_of(statement.value):
            turned = f"{routine.text(statement.value)} = {routine.text(target)}"
            yield routine.edit(Splice(*script.span(statement), turned), "order", 1.5)
    if isinstance(target, ast.Subscript) and sign:
        appended = f"{routine.text(target)}.append({routine.text(statement.value)})"
        yield routine.edit(Splice(*script.span(statement), appended), "call", 1.5, twin="append")
    elif variable_of(target):
        later = {
            name: 0.5 for name in routine.reads if name.isidentifier() and name in routine.stores
        }
        for name, rarity in (later | variables).items():
            yield routine.edit(Splice(*script.span(target), name), "variable", 2.6 + max(rarity, 0))
    elif isinstance(target, ast.Tuple) and len(target.elts) == 2:
        first, second = target.elts
        pair = (
            routine.replacing(first, routine.text(second)),
            routine.replacing(second, routine.text(first)),
        )
        yield routine.edit(pair, "order", 1.5)


def _is_a_total(routine: Routine, statement: Any) -> bool:
    """Whether it sets, in a loop, a variable that starts at zero and that the loop never reads."""
    loop, name = routine.parents.get(statement), variable_of(own_parts(statement)[0])
    if not isinstance(loop, ast.For | ast.While):
        return False
    if routine.stores.get(name, loop.lineno) >= loop.lineno:
        return False
    first = routine.script.lines[routine.stores[name] - 1]
    uses = sum(variable_of(node) == name for node in ast.walk(loop))
    return uses == 1 and bool(re.search(r"zeros|= *0", first))
