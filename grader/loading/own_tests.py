"""Finds a student's own tests by parsing: whatever can fail on purpose, wherever it is."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from grader.loading.outline import Function, Module, called_name, statements_in
from grader.loading.program import Program
from grader.loading.progress import lineage, own_methods

MAX_TESTS = 100

_MAY_ASSERT = re.compile(r"assert|raise|fail")
_CALLED = re.compile(r"\b(\w++)\s*\(")
_TEST_NAME = re.compile(r"test|verif|check", re.I)
_NO_VERDICT = ("NotImplementedError", "SystemExit", "ImportError", "FileNotFoundError")
_SET_UP = re.compile(r"_|set_?up|tear_?down", re.I)


class OwnTest(Struct, frozen=True):
    """A function, a method, or all the assertions at the top level of one file."""

    path: str
    statements: tuple[int, ...]
    file: str
    line: int
    name: str = ""
    method: str = ""
    fixtures: dict[str, tuple[str, str]] = {}
    """A fixture's name → its file and function."""
    autouse: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        name = f"{self.name}.{self.method}" if self.method else self.name or "assert"
        return f"{name} ({self.file}:{self.line})"


def find_tests(program: Program) -> list[OwnTest]:
    """The likeliest come first. A function that only prints is no test."""
    finder = _Finder(program)
    tests = [test for module in program.modules.values() for test in finder.tests(module)]
    tests.sort(key=finder.rank)
    return tests[:MAX_TESTS]


def _asserts(node: ast.AST, raising_counts: bool) -> bool:
    for inner in statements_in(node, deep=True):
        match inner:
            case ast.Assert(test) if not (isinstance(test, ast.Constant) and test.value):
                return True
            case ast.Expr(ast.Call() as call) if called_name(call).startswith(("assert", "fail")):
                return True
            case ast.With([first, *_]) if "raises" in called_name(first.context_expr).lower():
                return True
            case ast.Raise(ast.expr() as error) if called_name(error) not in _NO_VERDICT:
                if raising_counts or called_name(error) == "AssertionError":
                    return True
    return False


def _fixture_mark(node: Function) -> ast.expr | None:
    return next((each for each in node.decorator_list if called_name(each) == "fixture"), None)


def _stands_alone(node: Function, is_method: bool, has_fixtures: bool) -> bool:
    """Whether it can be called with nothing but what pytest would give it."""
    required = node.args.args[is_method : len(node.args.args) - len(node.args.defaults)]
    if {each.arg for each in required} <= {"tmp_path", "capsys", "monkeypatch"}:
        return True
    return node.name.lower().startswith("test") and (has_fixtures or bool(node.decorator_list))


class _Finder:
    def __init__(self, program: Program) -> None:
        self.modules = program.modules
        self.graded = {theirs for _, theirs in program.payload["names"].values()}
        self.places = [(m, at) for own in program.code.methods.values() for at, m in enumerate(own)]
        """Each graded method, and its place in its class's list."""
        self.subjects = self.graded.union(method for method, _ in self.places)
        self.has_fixtures = any("fixture" in text for text in program.sources.values())
        self.about = {
            path for path, text in program.sources.items() if any(n in text for n in self.graded)
        }
        """The files that name a graded class."""
        self.helpers: set[str] = set()
        """Functions that assert, and need arguments: calling one is an assertion."""
        self._lines: dict[int, list[str]] = {}
        self._own: dict[int, bool] = {}
        self._last: dict[tuple[str, tuple[int, ...]], int] = {}
        functions = [
            (module, index, node, is_method)
            for module in self.modules.values()
            for index, node, is_method in self._functions(module)
        ]
        for _ in range(2):  # a helper may assert through another
            self.helpers |= {
                node.name
                for module, index, node, is_method in functions
                if len(node.args.args) > is_method
                and node.name not in self.subjects
                and self._checks(module, index, node)
            }

    def rank(self, test: OwnTest) -> tuple[bool, bool, int]:
        """Of tests that are as likely, those of a class's first methods tend to be the quickest."""
        if (key := (test.path, test.statements)) not in self._last:  # a class is read only once
            texts = (self.modules[test.path].statements[at].text for at in test.statements)
            called = {name for text in texts for name in _CALLED.findall(text)}
            self._last[key] = max((at for name, at in self.places if name in called), default=0)
        named = _TEST_NAME.search(test.name + test.method)
        return test.path not in self.about, not named, self._last[key]

    def _functions(self, module: Module) -> Iterator[tuple[int, Function, bool]]:
        for name, definitions in module.definitions.items():
            for index, node in definitions:
                if isinstance(node, Function):
                    yield index, node, False
                for member in node.body if isinstance(node, ast.ClassDef) else ():
                    if isinstance(member, Function) and self._may_test(name, member.name):
                        yield index, member, True

    def _may_test(self, cls: str, method: str) -> bool:
        """The assertions with which a graded class checks its input are no tests."""
        return "test" in method.lower() if cls in self.graded else not method.startswith("__")

    def _text(self, module: Module, index: int, node: ast.stmt) -> str:
        statement = module.statements[index]
        if node is module.nodes[index]:
            return statement.text
        if id(statement) not in self._lines:
            self._lines[id(statement)] = statement.text.split("\n")
        end = (node.end_lineno or node.lineno) - statement.line + 1
        return "\n".join(self._lines[id(statement)][node.lineno - statement.line : end])

    def _checks(self, module: Module, index: int, node: ast.stmt) -> bool:
        text, name = self._text(module, index, node), getattr(node, "name", None)
        if id(node) not in self._own:
            raising_counts = name is None or bool(_TEST_NAME.search(name))
            self._own[id(node)] = bool(_MAY_ASSERT.search(text)) and _asserts(node, raising_counts)
        if self._own[id(node)] or not self.helpers:
            return self._own[id(node)]
        return any(called in self.helpers and called != name for called in _CALLED.findall(text))

    def _is_test(self, module: Module, index: int, node: ast.AST, cls: str = "") -> bool:
        return (
            isinstance(node, ast.FunctionDef)
            and not _SET_UP.match(node.name)
            and node.name not in self.subjects
            and not _fixture_mark(node)
            and _stands_alone(node, bool(cls), self.has_fixtures)
            and self._checks(module, index, node)
            and (
                bool(_TEST_NAME.search(cls + node.name))
                or not self.subjects.isdisjoint(_CALLED.findall(self._text(module, index, node)))
            )
        )

    def tests(self, module: Module) -> Iterator[OwnTest]:
        found: list[tuple[int, int, str, str]] = []
        for name, definitions in module.definitions.items():
            for index, node in definitions:
                if self._is_test(module, index, node):
                    found.append((index, node.lineno, name, ""))
                elif isinstance(node, ast.ClassDef):
                    found += [(index, n, name, m) for m, n in self._methods(module, index, node)]
        fixtures, autouse = self._fixtures(module) if found else ({}, ())
        for index, line, name, method in sorted(found):
            file = module.statements[index].file
            yield OwnTest(module.path, (index,), file, line, name, method, fixtures, autouse)
        script = [
            index
            for index, (statement, node) in enumerate(
                zip(module.statements, module.nodes, strict=True)
            )
            if statement.kind != "import"
            and not isinstance(node, Function | ast.ClassDef)
            and self._checks(module, index, node)
        ]
        words = (word for cell in module.cells for word in _CALLED.findall(cell.text))
        if script and (module.path in self.about or not self.subjects.isdisjoint(words)):
            first = module.statements[script[0]]
            yield OwnTest(module.path, tuple(script), first.file, first.line)

    def _methods(self, module: Module, index: int, node: ast.ClassDef) -> Iterator[tuple[str, int]]:
        seen = set()
        for home, place, cls in lineage(self.modules, module, index, node):
            for name, method in own_methods(cls).items():
                if name not in seen and self._may_test(node.name, name):
                    seen.add(name)
                    if isinstance(method, Function) and self._is_test(
                        home, place, method, node.name
                    ):
                        yield name, (method if cls is node else node).lineno

    def _fixtures(self, module: Module) -> tuple[dict[str, tuple[str, str]], tuple[str, ...]]:
        """Those of each conftest.py, the nearest last, then the file's own."""
        fixtures, autouse = {}, []
        shared = [path for path in self.modules if path.rpartition("/")[2] == "conftest.py"]
        for path in (*sorted(shared, key=len), module.path):
            for name, definitions in self.modules[path].definitions.items():
                node = definitions[-1][1]
                if mark := isinstance(node, Function) and _fixture_mark(node):
                    keywords = getattr(mark, "keywords", ())
                    options = {each.arg: getattr(each.value, "value", None) for each in keywords}
                    alias = options["name"] if isinstance(options.get("name"), str) else name
                    fixtures[str(alias)] = (path, name)
                    autouse += [str(alias)] * bool(options.get("autouse"))
        return fixtures, tuple(autouse)
