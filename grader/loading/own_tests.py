"""Finds a student's own tests by parsing: whatever gives a verdict, wherever it is."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from grader.loading.comparisons import Comparisons
from grader.loading.outline import Function, Module, called_name, statements_in
from grader.loading.program import Program
from grader.loading.progress import lineage, own_methods
from grader.loading.verdicts import COMPARISONS, MAY_COMPARE, TEST_NAME, Verdicts, is_assertion

MAX_TESTS = 100
PYTESTS_FIXTURES = {
    *("capfd", "capfdbinary", "caplog", "capsys", "capsysbinary", "capteesys", "monkeypatch"),
    *("pytestconfig", "record_property", "record_testsuite_property", "record_xml_attribute"),
    *("recwarn", "request", "subtests", "tmp_path", "tmp_path_factory", "tmpdir", "tmpdir_factory"),
}

_MAY_ASSERT = re.compile(r"assert|raise|fail")
_CALLED = re.compile(r"\b(\w++)\s*\(")
_GIVES_ARGUMENTS = re.compile("fixture|parametrize")
_COMPARES = re.compile("|".join(COMPARISONS))
_EXPECTS = re.compile(r"^ *>>> (?:.*assert|.*\n(?: *\.\.\..*\n)* *(?!>>>|\.\.\.)\S)", re.M)
_NO_VERDICT = ("NotImplementedError", "SystemExit", "ImportError", "FileNotFoundError")
_SET_UP = re.compile(r"_(?!_*test)|set_?up|tear_?down", re.I)


class OwnTest(Struct, frozen=True):
    """A function, a method, a docstring's examples, or all the checks at a file's top level."""

    path: str
    statements: tuple[int, ...]
    file: str
    line: int
    name: str = ""
    method: str = ""
    fixtures: dict[str, tuple[str, str]] = {}
    """A fixture's name → its file and function."""
    autouse: tuple[str, ...] = ()
    asserts: bool = True
    """Whether it can fail by raising an error."""
    tells: bool = False
    """Whether it prints or returns a verdict."""
    examples: str = ""
    """The docstring, if it is a doctest."""
    displayed: tuple[int, ...] = ()
    """The statements that end a notebook's cell with a verdict, which Jupyter shows."""

    @property
    def label(self) -> str:
        name = (
            f"{self.name}.{self.method}"
            if self.method
            else self.name or ("assert" if self.asserts else "print")
        )
        return f"{name} ({self.file}:{self.line})"


def find_tests(program: Program) -> list[OwnTest]:
    """The likeliest come first. A function that only prints values is no test."""
    if program.tests is None:
        finder = _Finder(program)
        tests = [test for module in program.modules.values() for test in finder.tests(module)]
        program.tests = sorted(tests, key=finder.rank)[:MAX_TESTS]
    return list(program.tests)


def subjects_of(program: Program) -> set[str]:
    """What tests are about: the graded classes, by the student's names, and their methods."""
    graded = {theirs for _, theirs in program.payload["names"].values()}
    return graded.union(*program.code.methods.values())


def _asserts(node: ast.AST, raising_counts: bool) -> bool:
    for inner in statements_in(node, deep=True):
        if is_assertion(inner):
            return True
        match inner:
            case ast.With([first, *_]) if "raises" in called_name(first.context_expr).lower():
                return True
            case ast.If(test, [*_, ast.Raise()]) if Verdicts(is_named_test=False).is_verdict(test):
                return True
            case ast.Raise(ast.expr() as error) if called_name(error) not in _NO_VERDICT:
                if raising_counts or called_name(error) == "AssertionError":
                    return True
    return False


def _ends_a_cell(module: Module, index: int) -> bool:
    file, *after = (statement.file for statement in module.statements[index : index + 2])
    return file != module.path and file not in after


def _fixture_mark(node: Function) -> ast.expr | None:
    return next((each for each in node.decorator_list if called_name(each) == "fixture"), None)


def _stands_alone(node: Function, is_method: bool, has_fixtures: bool) -> bool:
    """Whether it can be called with nothing but what pytest would give it."""
    required = node.args.args[is_method : len(node.args.args) - len(node.args.defaults)]
    if {each.arg for each in required} <= PYTESTS_FIXTURES:
        return True
    return node.name.lower().startswith("test") and (has_fixtures or bool(node.decorator_list))


class _Finder:
    def __init__(self, program: Program) -> None:
        self.modules = program.modules
        self.graded = {theirs for _, theirs in program.payload["names"].values()}
        self.places = [(m, at) for own in program.code.methods.values() for at, m in enumerate(own)]
        """Each graded method, and its place in its class's list."""
        self.basics = {method for method, at in self.places if at == 0}
        self.subjects = subjects_of(program)
        self.comparisons = Comparisons(program)
        self.has_fixtures = any(map(_GIVES_ARGUMENTS.search, program.sources.values()))
        """Whether pytest may give a test its arguments, from anywhere in the hand-in."""
        self.about = {
            path for path, text in program.sources.items() if any(n in text for n in self.graded)
        }
        """The files that name a graded class."""
        self._may_compare = cache(lambda text: bool(MAY_COMPARE.search(text)))
        calls = [f".{name}(" for name in self.basics]  # with `self`, the trees would be in a cycle
        self._gets_output = cache(lambda text: any(call in text for call in calls))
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

        self.tellers = {
            node.name
            for module, index, node, is_method in functions
            if len(node.args.args) > is_method
            and node.name not in self.subjects
            and (TEST_NAME.search(node.name) or _COMPARES.search(self._text(module, index, node)))
            and self._tells_itself(module, index, node, Verdicts(is_named_test=True))
        }
        """Functions that print or return a verdict, and need arguments."""

    def rank(self, test: OwnTest) -> tuple[bool, bool, bool, int]:
        """Of tests that are as likely, those of a class's first methods tend to be the quickest."""
        if (key := (test.path, test.statements)) not in self._last:  # a class is read only once
            texts = (self.modules[test.path].statements[at].text for at in test.statements)
            called = {name for text in texts for name in _CALLED.findall(text)}
            self._last[key] = max((at for name, at in self.places if name in called), default=0)
        named = TEST_NAME.search(test.name + test.method)
        return test.path not in self.about, not named, not test.asserts, self._last[key]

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
            raising_counts = name is None or bool(TEST_NAME.search(name))
            self._own[id(node)] = bool(_MAY_ASSERT.search(text)) and _asserts(node, raising_counts)
        if self._own[id(node)] or not self.helpers:
            return self._own[id(node)]
        return any(called in self.helpers and called != name for called in _CALLED.findall(text))

    def _tells_itself(self, module: Module, index: int, node: ast.stmt, verdicts: Verdicts) -> bool:
        # The comparison may be further up in a script, or in another method of a class.
        may_compare = not isinstance(node, Function) or self._may_compare(
            module.statements[index].text
        )
        return may_compare and verdicts.are_told_in(node)

    def _verdicts(self, name: str, around: str) -> Verdicts:
        """For a function or a script. Outputs are followed if the text `around` it gets one."""

        def is_on_output(node: ast.AST) -> bool:
            return self._gets_output(around) and node in self.comparisons.verdicts

        return Verdicts(bool(TEST_NAME.search(name)), is_on_output)

    def _tells(
        self, module: Module, index: int, node: ast.stmt, verdicts: Verdicts | None = None
    ) -> bool:
        """Whether it prints or returns a verdict, itself or through a helper."""
        name = getattr(node, "name", "")
        verdicts = verdicts or self._verdicts(name, module.statements[index].text)
        if self._tells_itself(module, index, node, verdicts):
            return True
        called = _CALLED.findall(self._text(module, index, node)) if self.tellers else ()
        return any(each in self.tellers and each != name for each in called)

    def _is_test(self, module: Module, index: int, node: ast.AST, cls: str = "") -> bool:
        return (
            isinstance(node, ast.FunctionDef)
            and not _SET_UP.match(node.name)
            and node.name not in self.subjects
            and not _fixture_mark(node)
            and _stands_alone(node, bool(cls), self.has_fixtures)
            and (
                bool(TEST_NAME.search(cls + node.name))
                or not self.subjects.isdisjoint(_CALLED.findall(self._text(module, index, node)))
            )
            and (self._checks(module, index, node) or self._tells(module, index, node))
        )

    def tests(self, module: Module) -> Iterator[OwnTest]:
        found = [
            test
            for name, definitions in module.definitions.items()
            for index, node in definitions
            for test in self._in_definition(module, index, name, node)
        ]
        fixtures, autouse = self._fixtures(module) if found else ({}, ())
        for test in sorted(found, key=lambda test: (test.statements, test.line, test.label)):
            yield replace(test, fixtures=fixtures, autouse=autouse)
        yield from self._at_top_level(module)
        yield from self._doctests(module)

    def _in_definition(
        self, module: Module, index: int, name: str, node: ast.stmt
    ) -> Iterator[OwnTest]:
        def test(home: Module, place: int, function: ast.stmt, line: int, method: str) -> OwnTest:
            asserts, tells = self._checks(home, place, function), self._tells(home, place, function)
            file = module.statements[index].file
            return OwnTest(module.path, (index,), file, line, name, method, {}, (), asserts, tells)

        if self._is_test(module, index, node):
            yield test(module, index, node, node.lineno, "")
        elif isinstance(node, ast.ClassDef):
            seen = set()
            for home, place, cls in lineage(self.modules, module, index, node):
                for member, method in own_methods(cls).items():
                    if member in seen or not self._may_test(node.name, member):
                        continue
                    seen.add(member)
                    if isinstance(method, Function) and self._is_test(home, place, method, name):
                        line = (method if cls is node else node).lineno
                        yield test(home, place, method, line, member)

    def _at_top_level(self, module: Module) -> Iterator[OwnTest]:
        words = (word for cell in module.cells for word in _CALLED.findall(cell.text))
        if module.path not in self.about and self.subjects.isdisjoint(words):
            return
        nodes = {
            index: node
            for index, node in enumerate(module.nodes)
            if module.statements[index].kind != "import"
            and not isinstance(node, Function | ast.ClassDef)
        }
        verdicts = self._verdicts("", " ".join(module.statements[index].text for index in nodes))
        asserting = {index for index, node in nodes.items() if self._checks(module, index, node)}
        telling = {i for i, node in nodes.items() if self._tells(module, i, node, verdicts)}
        displayed = {
            index
            for index, node in nodes.items()
            if isinstance(node, ast.Expr) and _ends_a_cell(module, index)
            if verdicts.is_verdict(node.value)
        }
        telling |= displayed
        # Apart, since a printed verdict is read in another way than an assertion.
        for places, tells in ((asserting - telling, False), (telling, True)):
            if places:
                first, asserts = module.statements[min(places)], bool(places & asserting)
                yield OwnTest(
                    module.path,
                    tuple(sorted(places)),
                    first.file,
                    first.line,
                    asserts=asserts,
                    tells=tells,
                    displayed=tuple(sorted(places & displayed)),
                )

    def _doctests(self, module: Module) -> Iterator[OwnTest]:
        for index, statement in enumerate(module.statements):
            for node in (
                statements_in(module.nodes[index], deep=True) if ">>>" in statement.text else ()
            ):
                match node:
                    case ast.Expr(ast.Constant(str(text))) if _EXPECTS.search(text):
                        if not self.subjects.isdisjoint(_CALLED.findall(text)):
                            place = module.path, (index,), statement.file, node.lineno
                            yield OwnTest(*place, "doctest", examples=text)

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
