"""`[names]` as people write it, and what it refuses."""

import pytest

from grader.assignment import load_assignment, read_folder
from grader.errors import UserError
from grader.judge.mistakes import load_mistakes
from tests.support.assignments import grader_of, judged, statuses, write_files
from tests.support.names import lab

STACK = """\
import numpy as np


class Stack:
    \"\"\"Call `push` to add an item to the top. The top is what comes out first.\"\"\"

    def __init__(self, limit=9):
        self.items, self.limit = [], limit

    def push(self, item):
        self.items.append(np.asarray(item))

    def top(self):
        return self.items[-1]


class Queue:
    def push(self, item):
        self.last = item


def total(values, start=0):
    return sum(values, start)
"""
BASE = """
name = "stacks"
title = { en = "A `Stack`", fr = "Une `Stack`" }
parts.push = { title = { en = "Push", fr = "Empiler" }, points = 1 }
code.names = ["Stack", "Queue", "total"]
code.methods.Stack = ["push", "top"]
"""


@pytest.fixture
def renamed(tmp_path):
    files = {"assignment.toml": BASE, "starter/stack.py": STACK, "reference/stack.py": STACK}
    write_files(tmp_path / "base", files)
    return lambda names, name="own", base="base": lab(
        tmp_path / name, f'extends = "../{base}"\n{names}'
    )


@pytest.mark.parametrize(
    "names",
    [
        '[names]\n"Stack" = "Pile"\n"Stack.push" = "add"',
        '[names]\nStack = "Pile"\nStack.push = "add"',
        '[names]  # ours = theirs\r\nStack . push = "add"\r\n  Stack = "Pile"\r\n[slips]',
        '[names]\nStack = "Pile"\nPile.push = "add"',
        '[names]\nStack = " Pile"\n"Stack.push()" = "Pile.add()"',
        '[names]\nStack = "Pile"\n[names.Pile]\npush = "add"',
        'names = { Stack = "Pile", "Stack.push" = "add" }',
        'names.Stack = "Pile"\nnames.Stack.push = "add"',
    ],
)
def test_spellings_give_the_same_assignment(renamed, names):
    assignment = renamed(names)
    assert assignment.settings.code.names == ("Pile", "Queue", "total")
    assert assignment.settings.code.methods == {"Pile": ("add", "top")}
    assert assignment.settings.title.say("fr") == "Une `Pile`"
    assert list(assignment.settings.parts) == ["push"]
    expected = STACK.replace("Stack", "Pile").replace("push", "add", 2)
    assert assignment.starter == {"stack.py": expected.encode()}


def test_a_name_with_no_class_is_changed_everywhere_unless_a_longer_key_says_otherwise(renamed):
    starter = renamed('[names]\n"Queue.push" = "join"\npush = "add"\nitem = "x"').starter
    assert b"def add(self, x):\n        self.items.append(np.asarray(x))" in starter["stack.py"]
    assert b"def join(self, x):" in starter["stack.py"]


def test_a_constructors_argument_goes_with_its_attribute_unless_it_has_a_key(renamed):
    assert b"self.most = [], most" in renamed('names."Stack.limit" = "most"').starter["stack.py"]
    apart = renamed('[names]\nStack.limit = "most"\nStack.__init__.limit = "n"')
    assert b"self.most = [], n" in apart.starter["stack.py"]


@pytest.mark.parametrize("entry", ['"stack.py" = "pile.py"', 'stack.py = "pile"', 'stack = "pile"'])
def test_a_file(renamed, entry):
    assignment = renamed(f"[names]\n{entry}")
    assert list(assignment.starter) == ["pile.py"]
    assert (assignment.reference / "pile.py").is_file()


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ('Stak = "Pile"', "no `Stak`. Did you mean `Stack`?"),
        ('Stack.itmes = "x"', "Did you mean `Stack.items`?"),
        ('Stack.zzz = "x"', "put one of push, top, items, limit"),
        ('Pile = "Stack"', 'goes on the left: "Stack" = "Pile"'),
        ('Pile = "Heap"', "On the left, put one of Stack, Queue, total, stack.py"),
        ('Stack = "Queue"', "that is the name of `Queue`"),
        ('Stack.push = "items"', "that is the name of `Stack.items`"),
        ('Stack.push = "lambda"', "Python keeps that word"),
        ('limit = "self"', "Python keeps that word"),
        ('Stack = "My stack"', "only letters, digits and _"),
        ('Stack = ""', "only letters, digits and _"),
        (f'Stack = "{"a" * 81}"', "at most 80 characters"),
        ('items = "__items"', "start with __"),
        ('items = "__call__"', "start with __"),
        ('total = "sum"', "hide something of that name"),
        ('total = "np"', "hide something of that name"),
        ('Stack.push.item = "np"', "uses that name for something else"),
        ('total.start = "values"\ntotal.values = "start"', "the name that another had"),
        ('stack = "random"', "hide the library"),
        ('stack = "numpy"', "hide the library"),
        ('stack = "my-stack"', "could not be imported"),
        ('stack = "../pile.py"', "in the same folder"),
        ("Stack = 3", "[Nn]ames"),
    ],
)
def test_refusals_give_the_line_and_the_cause(renamed, entry, why):
    with pytest.raises(UserError, match=why.replace("?", r"\?")) as refusal:
        renamed(f"[names]\n{entry}")
    assert "assignment.toml, line 3" in str(refusal.value)


def test_all_errors_come_at_once(renamed):
    with pytest.raises(UserError, match=r"(?s)line 3: .*Stak.*line 4: .*`def`"):
        renamed('[names]\nStak = "Pile"\ntotal = "def"')


def test_classes_and_members_can_swap(renamed):
    swapped = renamed('[names]\nStack = "Queue"\nQueue = "Stack"\ntop = "items"\nitems = "top"')
    assert swapped.settings.code.methods == {"Queue": ("push", "items")}
    assert b"def items(self):\n        return self.top[-1]" in swapped.starter["stack.py"]


def test_a_lab_that_extends_a_renamed_one_inherits_and_may_use_either_name(renamed):
    parent = renamed('[names]\nStack = "Pile"\nStack.push = "add"\nStack.top = "peek"', "parent")
    assert renamed("scale = 20", "same", "parent").starter == parent.starter
    child = renamed('[names]\nPile = "Heap"\nPile.add = "put"\nQueue = "Line"', "child", "parent")
    assert child.settings.code.names == ("Heap", "Line", "total")
    assert child.settings.code.methods == {"Heap": ("put", "peek")}


def test_an_assignment_that_extends_none_can_have_names(tmp_path):
    files = {"starter/stack.py": STACK, "reference/stack.py": STACK}
    assignment = lab(tmp_path / "own", BASE + 'names.total = "add_up"', files)
    assert b"def add_up(" in assignment.starter["stack.py"]
    assert (tmp_path / "own/starter/stack.py").read_text() == STACK


def test_another_table_judges_again_and_the_same_one_does_not(renamed):
    plain, one, other = (
        renamed(names).fingerprint for names in ("", 'names.limit = "most"', 'names.limit = "size"')
    )
    assert len({plain, one, other}) == 3
    assert renamed('[names]\n"Stack.limit" = "most"').fingerprint == one


def test_a_file_that_a_cleaner_took_from_the_cache_comes_back(renamed):
    assignment = renamed('names.Stack = "Pile"')
    (assignment.folder / "starter/stack.py").unlink()
    assert b"class Pile" in load_assignment(assignment.home).starter["stack.py"]


def test_a_courses_own_files_may_already_have_its_names(renamed, tmp_path):
    mistake = (
        '[lost]\ntitle = "Lost"\nexplanation = "No `top`"\nways = [{ "self.items[-1]" = "0" }]'
    )
    write_files(tmp_path / "base", {"mistakes.toml": mistake})
    own = STACK.replace("Stack", "Pile").replace("items", "held") + "# ours\n"
    write_files(tmp_path / "own", {"starter/pile.py": own, "reference/pile.py": own})
    assignment = renamed('[names]\nStack = "Pile"\nitems = "held"\nstack = "pile"')
    assert assignment.starter == read_folder(assignment.reference) == {"pile.py": own.encode()}
    assert load_mistakes(assignment)["lost"].ways == ({"self.held[-1]": "0"},)


def test_a_small_lab_with_only_a_reference_and_checks(tmp_path):
    reference = "def double(n):\n    # <solution>\n    return 2 * n\n    # </solution>\n"
    checks = """from grader.judge import check

@check(points=1)
def test_double(student):
    \"\"\"`double` doubles.\"\"\"
    assert student.double(n=2) == 4
"""
    files = {"reference/work.py": reference, "public/test_it.py": checks}
    assignment = lab(tmp_path, '[names]\ndouble = "twice"\ndouble.n = "x"', files)
    assert assignment.starter["work.py"].startswith(b"def twice(x):\n    raise NotImpl")
    with grader_of(tmp_path) as grader:
        assert grader.judge.suite.infos[0].title.say("en") == "`twice` doubles."
        assert statuses(judged(grader, "def twice(x):\n    return x + x")) == {"double": "passed"}
        assert statuses(judged(grader, "def twice(x):\n    return x")) == {"double": "failed"}
