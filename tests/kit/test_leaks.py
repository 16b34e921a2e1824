import pytest

from grader.errors import UserError
from grader.kit.leaks import MAX_TEXT, refuse_leaks
from tests.support.code_forms import notebook
from tests.support.kits import MLP, RIGHT

SOLUTION = RIGHT["couche.py"].decode().replace("# <solution>", "").replace("# </solution>", "")


def output(**fields):
    return {"cell_type": "code", "source": "", "outputs": [fields]}


@pytest.mark.parametrize(
    "cells",
    [
        [output(text=SOLUTION.splitlines(True))],
        [output(traceback=[SOLUTION.replace("self", "\x1b[38;5;28mself\x1b[39m")])],
        [SOLUTION, output(data={"image/png": "A" * MAX_TEXT})],
    ],
    ids=["printed", "traceback", "beside a large picture"],
)
def test_a_solution_is_found_anywhere_in_a_notebook(cells):
    with pytest.raises(UserError, match=r"a\.ipynb holds a solution region"):
        refuse_leaks(MLP, {"guide/a.ipynb": notebook(*cells).encode()})
