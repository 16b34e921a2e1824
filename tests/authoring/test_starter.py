import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment import load_assignment
from grader.assignment.starter import TO_ANSWER, TO_DO, regions
from grader.authoring.starter import starter_of
from grader.errors import UserError


@pytest.fixture
def starter(folder):
    def make(text, name="dates.py", **saving):
        (folder / "reference" / name).write_text(text, **{"encoding": "utf-8"} | saving)
        return starter_of(load_assignment(folder))[name].decode()

    return make


@pytest.mark.parametrize("saving", [{}, {"newline": "\r\n", "encoding": "utf-8-sig"}])
@pytest.mark.parametrize(
    ("start", "end"),
    [("# <solution>\n", "# </solution>\n"), ("#<Solution>  \n", "## </ SOLUTION>")],
)
def test_a_region_in_a_function_raises_however_the_file_was_typed(starter, saving, start, end):
    made = starter(f"def f(x):\n\t{start}\treturn 42\n\t{end}", **saving)
    assert made.rstrip() == f"def f(x):\n\traise NotImplementedError  {TO_DO}"


def test_a_region_outside_functions_leaves_a_blank_for_each_name_that_is_needed(starter):
    made = starter(
        "# <solution>\nsecret = 7\nlimit, _ = [k for k in (secret, 1)]\n"
        "def helper(): pass\ndef is_leap(year, base=4):\n    inner = helper()\n# </solution>\n"
        "class A:\n    # <solution>\n    hidden = 1\n    # </solution>\nprint(limit, inner, k)\n"
    )
    assert made.replace(f"  {TO_DO}", "") == (
        "limit = None\ndef is_leap(year, base=4):\n    raise NotImplementedError\n"
        "class A:\n    pass\nprint(limit, inner, k)\n"
    )
    ast.parse(made)


def notebook(*cells):
    ran = {"execution_count": 3, "outputs": [{"output_type": "stream", "text": "42"}]}
    listed = [{"cell_type": k, "source": s} | (ran if k == "code" else {}) for k, s in cells]
    return json.dumps({"cells": listed, "metadata": {"widgets": {"state": 42}}})


def test_a_notebook_loses_its_solutions_its_answers_and_every_output(starter):
    text = notebook(
        ("code", "%matplotlib inline\n# <solution>\nanswer = 42\n# </solution>"),
        ("markdown", ["Why?\n", "<!-- <solution> -->\n", "As 42.\n", "<!-- </solution> -->"]),
        ("code", "print(answer)"),
    )
    made = starter(text, "lab.ipynb")
    assert "42" not in made
    assert ["".join(cell["source"]) for cell in json.loads(made)["cells"]] == [
        f"%matplotlib inline\nanswer = None  {TO_DO}",
        f"Why?\n{TO_ANSWER}",
        "print(answer)",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x = 1\n# <solution>\ny = 2\n", "line 2: this <solution> never ends"),
        ("x = 1\n# </solution>\n", "line 2: this </solution> closes nothing"),
        ("# <solution>\n# <solution>\n# </solution>\n", "line 2: close the <solution> of line 1"),
        ("x = 1\ny = 2  # <solution>\n", "line 2: put the solution marker on a line of its own"),
        ("# <solution>\nx = = 1\n# </solution>\n", "line 2: invalid syntax"),
    ],
)
def test_bad_markers_are_told_with_file_and_line(starter, text, said):
    with pytest.raises(UserError, match=f"dates.py, {said}"):
        starter(text)


def test_a_region_ends_in_its_own_cell_and_a_damaged_notebook_is_named(starter):
    with pytest.raises(UserError, match=r"lab.ipynb \(cell 2\), line 1: this <solution> never"):
        starter(
            notebook(("code", ""), ("code", "# <solution>"), ("code", "# </solution>")), "lab.ipynb"
        )
    with pytest.raises(UserError, match=r"lab\.ipynb is not a notebook"):
        starter('{"cells": [1]}', "lab.ipynb")


@given(st.lists(st.sampled_from(["# <solution>", "# </solution>", "code"]), max_size=8))
def test_markers_are_refused_unless_they_alternate(lines):
    markers = [number for number, line in enumerate(lines, 1) if line != "code"]
    if [lines[n - 1] for n in markers] == ["# <solution>", "# </solution>"] * (len(markers) // 2):
        assert [
            n for found in regions("\n".join(lines), "") for n in (found[0], found[-1])
        ] == markers
    else:
        with pytest.raises(UserError):
            regions("\n".join(lines), "")
