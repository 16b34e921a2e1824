"""No source crashes the host, and a slip costs only its own place."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.loading import find_program, find_tests, unread_comparison
from grader.loading.damage import parse
from grader.loading.sources import MAX_FILES, Source, read_sources
from grader.messages import Wording
from grader.results import Choice
from grader.sandbox.guest import channel
from tests.support.code_forms import DEMO, LAYER, NETWORK, NUMPY, TESTS, notebook

WHOLE = NUMPY + LAYER + NETWORK
EXTREME = {
    "brackets": "x = " + "(" * 5000,
    "sum": "x = " + "1+" * 20_000 + "1",
    "dots": "x = a" + ".b" * 20_000,
    "signs": "x = " + "-" * 20_000 + "1",
    "calls": "x = " + "f(" * 150 + "a b" + ")" * 150,
    "indents": "".join(" " * depth + "if x:\n" for depth in range(300)),
    "elifs": "if a: pass\n" + "elif a: pass\n" * 5000,
    "errors": "a b\n" * 2000,
    "quotes": "'''\"\"\"\\" * 2001,
    "null": "x = 1\0",
    "null-in-comment": "# \0",
    "semicolons": "a = 1;" * 5000,
    "attachments": "def f(): pass\nTestA.f = f\nclass TestA(TestA): pass\n" * 1000,
    "digits": "x = " + "9" * 20_000,
    "own-base": "class A(A, B): pass\nclass B(A): pass",
    "keyword": "def class(): pass\nlambda = 1",
}
PIECES = [*"()[]{}:,=@\\#'\"\t\n\f é\0", "'''", "def ", "class ", "else:", "return ", "\n  ", "%"]


def read(mlp, files):
    program = find_program({path: text.encode() for path, text in files.items()}, mlp, Choice())
    find_tests(program)
    unread_comparison(program)
    channel.encode(program.payload, str)
    return program


@pytest.mark.parametrize("name", EXTREME)
def test_an_extreme_statement_does_not_take_the_classes_with_it(mlp, name):
    program = read(mlp, {"a.py": WHOLE + EXTREME[name]})
    assert (len(program.payload["names"]), program.untouched) == (2, frozenset())


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "3",
        '{"cells": 3}',
        "[" * 100_000,
        '{"cells": [{"cell_type": "code", "source": 3}]}',
    ],
    ids=len,
)
def test_a_damaged_notebook_is_named_and_the_rest_is_read(mlp, content):
    program = read(mlp, {"a.ipynb": content, "b.py": WHOLE})
    assert [each.message.id for each in program.findings.reviews] == ["loading.damaged-notebook"]
    assert program.graded_files == ("b.py",)


def test_past_the_limit_on_files_the_graded_ones_are_still_read(mlp):
    program = read(mlp, {f"{n}.py": "x = 1" for n in range(MAX_FILES + 5)} | {"z.py": WHOLE})
    assert [each.message.id for each in program.findings.reviews] == ["loading.too-large"]
    assert program.graded_files == ("z.py",)


def mangled(source, edits):
    for place, length, piece in edits:
        source = source[:place] + piece + source[place + length :]
    return source


EDITS = st.lists(
    st.tuples(st.integers(0, 4500), st.integers(0, 30), st.sampled_from(PIECES)), max_size=6
)


@settings(max_examples=100)
@given(edits=EDITS)
def test_any_mangled_source_is_read_and_keeps_its_line_numbers(mlp, edits):
    source = mangled(WHOLE + TESTS + DEMO, edits)
    read(mlp, {"a.py": source, "b.ipynb": notebook(source.replace("%", ""))})
    _, text, _ = parse(Source("a.py", source))
    assert text.count("\n") == source.count("\n")


@settings(max_examples=100)
@given(place=st.integers(0, len(WHOLE) - 1), piece=st.sampled_from("()[]:,=$?'"))
def test_one_stray_character_in_a_method_leaves_all_the_other_methods(place, piece):
    def methods(tree):
        classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
        return {ast.dump(member) for node in classes for member in node.body}

    line = WHOLE[WHOLE.rfind("\n", 0, place) + 1 :]
    if line.startswith("    ") and not line[: place - WHOLE.rfind("\n", 0, place)].isspace():
        tree, _, _ = parse(Source("a.py", mangled(WHOLE, [(place, 0, piece)])))
        assert len(methods(ast.parse(WHOLE)) - methods(tree)) <= 1


def test_a_name_with_a_ligature_is_the_name_that_python_reads(mlp):
    program = read(mlp, {"a.py": "class CoucheNeurones:\n    weights = \ufb01eld()"})
    assert program.findings.deductions == ("missing-import",)


def test_a_notebook_with_52_mb_of_output_is_read():
    output = {"output_type": "stream", "name": "stdout", "text": "0" * 52_000_000}
    cell = {"cell_type": "code", "source": "x = 1", "outputs": [output]}
    modules, findings = read_sources({"tp.ipynb": json.dumps({"cells": [cell]}).encode()}, [])
    assert [source.text for source in modules["tp.ipynb"]] == ["x = 1"] and not findings.reviews


@pytest.mark.parametrize(
    ("text", "count", "said"),
    [
        ("#" * 600_000, 1, "over 500 kB of code"),
        ("\n" * 16_000, 1, "over 15000 lines of code"),
        ("#" * 450_000, 5, "over 2 MB of code in the hand-in"),
        ("\n" * 14_000, 3, "over 40000 lines of code in the hand-in"),
        ("x = 1", MAX_FILES + 1, "over 300 files of code in the hand-in"),
    ],
    ids=["size", "lines", "all-size", "all-lines", "files"],
)
def test_a_file_that_is_not_read_is_told_which_limit_it_passed(text, count, said):
    _, findings = read_sources({f"{n}.py": text.encode() for n in range(count)}, [])
    assert Wording("en")(findings.notes[0]).endswith(f".py ({said}).")
