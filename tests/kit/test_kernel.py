import json

import pytest

from grader.selfcheck.kernel import live_notebook

BLANK, DONE = "def f(x):\n    raise NotImplementedError", "def f(x):\n    return 2 * x"
WRONG, MENDED = (f"def test_f():\n    assert f(1) == {n}" for n in (3, 2))
COPY = MENDED.replace("test_f", "test_g")
BARE = "y = f(1)\nprint(y)\nassert y == {}".format
PACK = "import check\ncheck.notebook(pack=True)"


def notebook(cells, counts=()):
    counts = dict(enumerate(counts))
    code = [
        {"cell_type": "code", "source": text, "execution_count": counts.get(n)}
        for n, text in enumerate(cells)
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "Mine."}, *code]}).encode()


def live(saved, history, counts=()):
    files = {"other.ipynb": notebook(["z = 0"]), "lab.ipynb": notebook(saved, counts)}
    return live_notebook(history, files, ["f"], "none.ipynb")


@pytest.mark.parametrize(
    ("saved", "history", "checked", "is_saved"),
    [
        ([BLANK, WRONG], [DONE, MENDED], [DONE, MENDED], False),
        ([DONE, WRONG], [DONE, WRONG, MENDED], [DONE, MENDED], False),
        ([DONE, MENDED], [BLANK, DONE, WRONG, "def f(:", MENDED, PACK], [DONE, MENDED], True),
        ([DONE, MENDED], [DONE, MENDED, COPY, COPY], [DONE, MENDED, COPY], False),
        ([DONE, BARE(3)], [DONE, BARE(3), BARE(2)], [DONE, BARE(2)], False),
        ([DONE, BARE(3)], [DONE, "k = 2", BARE("k")], [DONE, "k = 2", BARE("k")], False),
        ([f"{DONE}\n{WRONG}"], [f"{DONE}\n{WRONG}", MENDED], [DONE, MENDED], False),
        ([DONE, MENDED], [DONE, "!ls", "%pip install x", "%run check.py"], [DONE, MENDED], True),
        ([DONE], [DONE, "%%writefile a.py\na = 1"], [DONE], True),
    ],
)
def test_each_cell_counts_once_as_it_was_last_run(saved, history, checked, is_saved):
    found = live(saved, history)
    cells = [cell["source"].strip() for cell in json.loads(found.content)["cells"]]
    assert (found.name, cells, not found.unsaved) == ("lab.ipynb", ["Mine.", *checked], is_saved)


def test_a_cell_that_was_deleted_before_saving_is_not_missed():
    assert live([DONE, PACK], [DONE, "print(f(4))", PACK, PACK], [1, 3]).unsaved == ()
    assert live([DONE, PACK], [DONE, PACK, "print(f(4))", PACK], [1, 2]).unsaved == ("print(f(4))",)


def test_the_counts_of_an_earlier_kernel_hide_no_unsaved_work():
    assert live([BLANK, PACK], [DONE, PACK], [7, 2]).unsaved == ("def f(x):",)


def test_a_console_beside_scripts_has_nothing_to_save():
    assert live([BLANK], ["from lab import f", "f(1)", PACK]).unsaved == ()


def test_work_in_a_notebook_that_is_not_on_disk_is_unsaved():
    assert live_notebook([DONE], {}, ["f"], "lab.ipynb").unsaved == ("def f(x):",)
