"""What a name needs is run, and nothing else. These sources are our own, so they run in-process."""

import json
import textwrap
import traceback

import msgspec
import pytest

from grader.assignment import Assignment
from grader.loading import find_program, payload_of
from grader.results import Choice
from grader.sandbox.guest.loading import Namespace
from grader.settings.code import Code
from tests.support.code_forms import notebook

# Each defines f, which must give 42. A demonstration, if it ran, would change that.
SOURCES = {
    "constants and helpers": """
        BASE = 40
        STEP, OTHER = 2, 0
        def add(x, step=STEP): return x + step
        f = lambda: add(BASE)
    """,
    "a value at its place in the file": "x = 41\ny = x + 1\nx = 0\ndef f(): return y + x",
    "a table filled afterwards": """
        T = {}
        T["a"] = 20
        T.update(b=20)
        for key in "cd":
            T[key] = 1
        def f(): return sum(T.values())
    """,
    "a registering decorator": """
        T = {}
        def register(name):
            def put(function):
                T[name] = function
            return put
        @register("a")
        def a(): return 42
        def f(): return T["a"]()
    """,
    "subclasses known to their base": """
        class Base: pass
        class Child(Base): n = 42
        def f(): return Base.__subclasses__()[0].n
    """,
    "a method attached by a decorator": """
        def method_of(cls):
            def attach(function):
                setattr(cls, function.__name__, function)
            return attach
        class A: pass
        @method_of(A)
        def n(self): return 42
        def f(): return A().n()
    """,
    "a class that extends its namesake": """
        class A: n = 40
        class A(A): m = 2
        def f(): return A.n + A.m
    """,
    "a global set by a function": """
        def start():
            global N
            N = 42
        start()
        def f(): return N
    """,
    "a conditional import": """
        try:
            import absent
            HAS = True
        except ImportError:
            HAS = False
        def f(): return 0 if HAS else 42
    """,
    "an import under main": """
        def f(): return floor(42.5)
        if __name__ == "__main__": from math import floor
    """,
    "a missing package that a function imports": """
        def f(plot=False):
            from absent.plots import draw
            return draw() if plot else g()
        def g():
            try: import absent
            except ImportError: return 42
    """,
    "one of several imports missing": "import absent, math\ndef f(): return math.floor(42.5)",
    "a missing type in annotations": "import absent\ndef f(x: absent.T = 42) -> absent.T: return x",
    "a star that shadows a builtin": "from numpy import *\ndef f(): return sum([[40], [2]])",
    "a name that shadows a builtin": "def len(x): return 42\ndef f(): return len([])",
    "a look-up in globals": "def g(): return 42\ndef f(): return globals()['g']()",
    "a dataclass": """
        from dataclasses import dataclass
        from typing import ClassVar
        @dataclass
        class A:
            table: ClassVar[list] = [2]
            n: int = 40
        def f(): return A().n + A.table[0]
    """,
    "a copy of an instance": "import copy\nclass A: n = 42\ndef f(): return copy.deepcopy(A()).n",
    "a demonstration that reuses names": """
        N = 40
        def two(x=0): return 2
        def f(): return N + two()
        two = two(1)
        for N in (1, 2):
            print(f())
        if __name__ == "__main__":
            N = 0
    """,
    "a demonstration that uses a shared object": """
        stack = [42]
        def f(): return stack[-1]
        top = stack.pop()
    """,
    "a method replaced for an experiment and put back": """
        class A:
            def n(self): return 42
        saved = A.n
        A.n = lambda self: 0
        A.n = saved
        def f(): return A().n()
    """,
    "a redefinition that fails": "def f(): return 42\n@absent\ndef f(): return 1 + 1",
    "several statements on a line": "é = 'é'; n = 40; m = 2\ndef f(): return n + m",
    "an unclosed bracket": "x = (1,\nN = 42\nprint('a'\ndef f(): return N",
    "an unclosed string": "x = 'a\nN = 42\ndef f(): return N",
    "a broken method": """
        class A:
            def bad(self)
                return 1
            def empty(self):
                # TODO
            def n(self):
                '''
        def in a docstring:
                '''
                return 42
        stray words
            def m(self): return self.n()
            return 0
        def f(): return A().m()
    """,
    "a print for a newer Python": 'def f(d={"a": 1}):\n    print(f"{d["a"]}")\n    return 42',
    "a print with a field on two lines": 'def f(n=1):\n    print(f"{\n        n}")\n    return 42',
    "a print with a backslash": 'def f():\n    print(f"{"\\n".join("ab")}")\n    return 42',
    "no-break spaces": "def\xa0f():\n\xa0\xa0\xa0\xa0return\u200b\xa042",
}


def program_of(mlp, files, *names):
    settings = msgspec.structs.replace(mlp.settings, code=Code(names=names))
    files = {path: text.encode() for path, text in files.items()}
    return find_program(files, Assignment(mlp.folder, settings), Choice())


@pytest.mark.parametrize("name", SOURCES)
def test_a_function_gets_what_it_needs(name):
    assert Namespace(payload_of(textwrap.dedent(SOURCES[name]))).get("f")() == 42


def test_a_variable_is_computed_by_all_its_cells_and_only_when_asked_for(mlp, capsys):
    cells = [
        "class Model:\n    seen = 0\n    def fit(self, x): self.seen += x.sum()",
        "import numpy as np\ndata = np.array([2.0, 4.0])\nraw = data.copy()\ndata /= 2",
        "model = Model()\nhistory = model.fit(data)\nprint(absent)",
        "def train(m):\n    print('training')\n    m.fit(data)",
        "for _ in range(2):\n    train(model)",
    ]
    program = program_of(mlp, {"a.ipynb": notebook(*cells)}, "raw", "data", "model")
    namespace = Namespace(program.payload)
    assert (list(namespace.get("data")), list(namespace.get("raw"))) == ([1, 2], [2, 4])
    assert capsys.readouterr().out == ""
    assert namespace.get("model").seen == 9


def test_a_variable_left_as_none_in_a_copy_of_the_starter_is_set_aside(mlp):
    files = {"z.ipynb": notebook("split = None"), "a.ipynb": notebook("split = 2 + 3")}
    assert Namespace(program_of(mlp, files, "split").payload).get("split") == 5


@pytest.mark.parametrize(
    "cell",
    [
        "\n\n%matplotlib inline\n!pip install x\ndef f():\n    1 / 0",
        "\n\nfiles = !ls\nlen?\ndef f():\n    1 / 0",
        "%%capture\n\n%time x = 1\n\ndef f():\n    x / 0",
        "%%writefile m.py\n\n\n\ndef f():\n    1 / 0",
    ],
)
def test_ipython_syntax_costs_nothing_and_moves_no_line(mlp, cell):
    program = program_of(mlp, {"a.ipynb": notebook("%%bash\nls -l $HOME |", cell)}, "f")
    with pytest.raises(ZeroDivisionError) as caught:
        Namespace(program.payload).get("f")()
    frame = traceback.extract_tb(caught.tb)[-1]
    assert (frame.filename, frame.lineno, frame.line[-3:]) == ("a.ipynb (cell 2)", 6, "/ 0")
    assert program.findings.notes == ()


def test_a_notebook_of_the_old_format_is_read(mlp):
    cell = {
        "cell_type": "code",
        "input": ["m = 6", "n = 7 * m"],
        "outputs": [],
        "language": "python",
    }
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    assert Namespace(program_of(mlp, {"a.ipynb": json.dumps(old)}, "n").payload).get("n") == 42


def test_files_that_import_each_other_load(mlp):
    files = {
        "p/__init__.py": "from .a import *",
        "p/a.py": "from p import b\nfrom p.b import *\nN = 40\ndef f(): return b.g()",
        "p/b.py": "import p.a\nfrom . import N\nfrom .a import *\ndef g(): return p.a.N + N // 20",
    }
    assert Namespace(program_of(mlp, files, "f").payload).get("f")() == 42


def test_a_sandbox_with_another_python_compiles_the_assignments_modules_itself(mlp):
    payload = program_of(mlp, {}).payload
    source, _ = payload["guest"]["interface"]
    payload["guest"]["interface"] = (source, b"another Python's bytecode")
    assert Namespace(payload).get("interface.LAYER") == "CoucheNeurones"


def test_only_the_files_that_the_code_names_are_sent(mlp):
    files = {"src/a.py": "n = open('../data/x.csv')", "data/x.csv": "1", "data/y.csv": "2"}
    assert set(program_of(mlp, files, "n").files) == {"data/x.csv", "x.csv"}


def test_a_guest_module_that_fails_to_import_gives_its_cause_each_time():
    guest = {"helper": (b"import absent_package\ndef f(): pass", b"")}
    namespace = Namespace(payload_of("") | {"guest": guest})
    for _ in range(2):
        with pytest.raises(ModuleNotFoundError, match="absent_package"):
            namespace.get("helper.f")
