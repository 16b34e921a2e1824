"""Turns a student's test into calls, as pytest or unittest would.

Starting pytest for each fault would take many times longer than the tests do, and it would not
find half of them.
"""

import inspect
import io
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from functools import partial
from itertools import islice, product
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .loading_protocol import StudentCode

MAX_CASES = 50
"""Of one parametrised test."""

_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:float|int)\d+\(([^()]*)\))")

AROUND_MODULE = (("setUpModule", "tearDownModule"), ("setup_module", "teardown_module"))
AROUND_FUNCTION = (("setup_function", "teardown_function"),)
AROUND_CLASS = (("setUpClass", "tearDownClass"), ("setup_class", "teardown_class"))
AROUND_METHOD = (("setUp", "tearDown"), ("setup_method", "teardown_method"), ("setup", "teardown"))


def fixture(function: Any = None, **options: Any) -> Any:
    """Stands for `pytest.fixture`, whose result only pytest can call."""
    if function is None:
        return partial(fixture, **options)
    function.fixture_options = options
    return function


class MissingFixture(LookupError):
    """pytest or one of its plugins may well have it, on the student's machine."""


class Lasting:
    """What is set up once for a class or a module. It is never torn down: the process ends."""

    def __init__(self) -> None:
        self.stack = ExitStack()
        self.owners: list[object] = []
        self.fixtures: dict[str, Any] = {}


def cases_of(
    namespace: StudentCode, test: dict[str, Any], lasting: Lasting | None = None
) -> list[Callable[[], object]]:
    """Without `lasting`, everything is set up anew for each case."""
    module = namespace.module(test["path"])
    if test["examples"]:
        return [partial(_run_examples, test, module.globals)]
    if not test["name"]:
        for index in test["displayed"]:
            if not (statement := module.statements[index]).text.startswith("print("):
                module.statements[index] = statement._replace(text=f"print({statement.text})")
        return [partial(module.run, index, {}) for index in test["statements"]]
    defined = module.defined_at(test["statements"][0], test["name"])
    cls, function = (
        (defined, getattr(defined, test["method"])) if test["method"] else (None, defined)
    )
    case = _Test(namespace, test, cls, function, lasting)
    combinations = () if _is_skipped(function, cls) else case.combinations()
    return [partial(case.run, values) for values in islice(combinations, MAX_CASES)]


def _is_skipped(*marked: Any) -> bool:
    """Whether the student has switched it off. A condition on their machine does not count."""
    by_unittest = any(getattr(each, "__unittest_skip__", False) for each in marked)
    return by_unittest or bool(_marks("skip", *marked))


def _run_examples(test: dict[str, Any], names: dict[str, Any]) -> None:
    """Run a docstring's examples as doctest does, however this numpy prints its scalars."""
    import doctest

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            want, got = (_NUMPY_SCALAR.sub(r"\1\2", text) for text in (want, got))
            return super().check_output(want, got, optionflags)

    examples = doctest.DocTestParser().get_doctest(test["examples"], names, test["name"], None, 0)
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    runner = doctest.DebugRunner(Checker(), verbose=False, optionflags=flags)
    try:
        runner.run(examples)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    except doctest.DocTestFailure as failure:
        raise AssertionError(f"{failure.example.source.strip()} → {failure.got.strip()}") from None


def _needs(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [p.name for p in parameters if p.default is p.empty and p.kind not in variadic]


def _marks(name: str, *marked: Any) -> list[Any]:
    found = [getattr(each, "pytestmark", []) for each in marked]
    marks = [mark for each in found for mark in (each if isinstance(each, list) else [each])]
    return [mark for mark in marks if mark.name == name]


def _rows(argnames: Any, argvalues: Any, **_: Any) -> list[dict[str, Any]]:
    names = argnames.replace(",", " ").split() if isinstance(argnames, str) else list(argnames)
    alone = isinstance(argnames, str) and "," not in argnames
    return [
        dict(
            zip(
                names, row.values if hasattr(row, "marks") else [row] if alone else row, strict=True
            )
        )
        for row in islice(argvalues, MAX_CASES)
    ]


class _Test:
    def __init__(
        self,
        namespace: StudentCode,
        test: dict[str, Any],
        cls: Any,
        function: Any,
        lasting: Lasting | None,
    ) -> None:
        self.lasting = lasting
        self.namespace, self.test, self.cls, self.function = namespace, test, cls, function
        members = inspect.getmembers_static(cls) if cls and "pytest" in sys.modules else ()
        self.in_class = {n: f for n, f in members if hasattr(f, "fixture_options")}
        self.always = [
            *test["autouse"],
            *(name for name, f in self.in_class.items() if f.fixture_options.get("autouse")),
            *(name for mark in _marks("usefixtures", function, cls) for name in mark.args),
        ]

    def _fixture(self, name: str) -> Any:
        place = self.test["fixtures"].get(name)
        return self.in_class.get(name) or (place and self.namespace.load_lazily(*place))

    def combinations(self) -> Iterator[dict[str, Any]]:
        marks = _marks("parametrize", self.function, self.cls)
        tables = [_rows(*mark.args, **mark.kwargs) for mark in marks]
        names = list(dict.fromkeys([*self.always, *_needs(self.function)]))
        for name in names:  # grows with what the fixtures need in turn
            if function := self._fixture(name):
                names += [needed for needed in _needs(function) if needed not in names]
                if params := getattr(function, "fixture_options", {}).get("params"):
                    tables.append(_rows(f"{name}.param", params))
        for rows in product(*tables):
            yield {name: value for row in rows for name, value in row.items()}

    def run(self, given: dict[str, Any]) -> object:
        with ExitStack() as stack:
            module = self.namespace.module(self.test["path"]).module
            self._around_all(stack, module, AROUND_MODULE)
            instance, function = None, self.function
            if self.cls is None:
                self._around(stack, module, AROUND_FUNCTION)
            else:
                self._around_all(stack, self.cls, AROUND_CLASS)
                instance = self._instance()
                self._around(stack, instance, AROUND_METHOD)
                function = getattr(instance, self.test["method"])
            value = partial(self._value, stack, instance, dict(given))
            for name in self.always:
                value(name)
            # `mock.patch` fills the first parameters by itself.
            needs = _needs(function)[len(getattr(function, "patchings", ())) :]
            return function(**{name: value(name) for name in needs})

    def _instance(self) -> Any:
        if hasattr(self.cls, "assertEqual"):
            return self.cls(self.test["method"])
        method = inspect.getattr_static(self.cls, self.test["method"])
        if isinstance(method, staticmethod | classmethod):
            return self.cls
        if needs := _needs(self.cls):  # only the student's own script knows what to give it
            raise MissingFixture(needs[0])
        return self.cls()

    def _around_all(self, stack: ExitStack, owner: Any, pairs: tuple[tuple[str, str], ...]) -> None:
        if self.lasting is None:
            self._around(stack, owner, pairs)
        elif owner not in self.lasting.owners:
            self.lasting.owners.append(owner)
            self._around(self.lasting.stack, owner, pairs)

    def _around(self, stack: ExitStack, owner: Any, pairs: tuple[tuple[str, str], ...]) -> None:
        def call(name: str) -> None:
            hook = getattr(owner, name, None)
            if hook and not hasattr(hook, "fixture_options"):
                hook(*[owner] * len(_needs(hook)))

        for before, after in pairs:
            call(before)
            stack.callback(call, after)

    def _value(self, stack: ExitStack, instance: Any, values: dict[str, Any], name: str) -> Any:
        if name in values:
            return values[name]
        function = self._fixture(name)
        if not function:
            return values.setdefault(name, _built_in(stack, name))
        scope = getattr(function, "fixture_options", {}).get("scope", "function")
        if self.lasting and scope != "function" and f"{name}.param" not in values:
            stack, values = self.lasting.stack, self.lasting.fixtures
            if name in values:
                return values[name]
        if name in self.in_class:
            function = getattr(instance, name)
        request = SimpleNamespace(param=values.get(f"{name}.param"), addfinalizer=stack.callback)
        value = function(
            **{
                needed: request
                if needed == "request"
                else self._value(stack, instance, values, needed)
                for needed in _needs(function)
            }
        )
        if inspect.isgenerator(value):
            stack.callback(next, value, None)
            value = next(value)
        return values.setdefault(name, value)


def _built_in(stack: ExitStack, name: str) -> Any:
    if name == "tmp_path":
        return Path(stack.enter_context(tempfile.TemporaryDirectory(dir=Path.cwd())))
    if name == "monkeypatch":
        import pytest

        return stack.enter_context(pytest.MonkeyPatch.context())
    if name == "capsys":
        printed = stack.enter_context(redirect_stdout(io.StringIO()))
        return SimpleNamespace(readouterr=lambda: SimpleNamespace(out=printed.getvalue(), err=""))
    raise MissingFixture(name)
