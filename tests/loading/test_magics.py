"""IPython's syntax is read without IPython, which the student kit does not install."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.loading.magics import without_magics

MAGICS = [
    *("%matplotlib inline", "!pip install -q 'numpy", "!echo (", "np.dot?", "??np.dot", "!!ls"),
    *("files = !ls", "a, b = %sx echo", "t = %timeit -o f(1)", "!pip install a \\\n   b"),
]
PYTHON = [
    *("x = (7\n  % 4)", "y = (1\n!= 2)", 's = """\n%d\n!important\nwhy?\n"""', "z = 7 % 4"),
    "w = 1  # why?",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(MAGICS + PYTHON), st.booleans()), max_size=6))
def test_magics_go_while_python_and_every_lines_number_stay(statements):
    cell = "\n".join(f"if x:\n    {text}" if nested else text for text, nested in statements)
    python = without_magics(cell)
    ast.parse(python)
    assert python.count("\n") == cell.count("\n")
    for text in PYTHON:
        assert python.count(text) == cell.count(text)


def test_a_name_that_a_magic_sets_is_still_set():
    assert ast.parse(without_magics("files = !ls")).body[0].targets[0].id == "files"


def test_prompts_pasted_from_a_console_go():
    assert without_magics(">>> def f():\n...     return 1") == "def f():\n    return 1"


def test_the_students_own_error_is_the_one_that_is_left():
    with pytest.raises(SyntaxError) as error:
        ast.parse(without_magics("if x:\n    !ls\ndef f()\n    %time f()"))
    assert error.value.lineno == 3


def test_a_cell_of_many_magics_is_read_whole():
    assert len(ast.parse(without_magics("if x:\n    !ls\n" * 5000)).body) == 5000
