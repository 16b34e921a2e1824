"""[sandbox] data never takes the reference to students."""

import pytest

from grader.assignment import load_assignment, write_folder
from grader.errors import UserError

SETTINGS = """
name = "sums"
title.en = "Sums"
reference = "course/solution"
parts.all = { title.en = "All", points = 1 }
sandbox.data = ["%s"]
"""


def sharing(folder, entry):
    files = {"course/solution/sums.py": b"", "course/tables/sums.csv": b""}
    write_folder(folder, files | {"assignment.toml": (SETTINGS % entry).encode()})
    return folder


@pytest.mark.parametrize("entry", [".", "course", "course/solution"])
def test_a_folder_that_holds_the_reference_is_refused_whatever_its_name(tmp_path, entry):
    with pytest.raises(UserError, match=r"line 6: students could read .*solution"):
        load_assignment(sharing(tmp_path, entry))


def test_a_folder_beside_the_reference_may_be_shared(tmp_path):
    assert load_assignment(sharing(tmp_path, "course/tables")).sandbox.data == ("course/tables",)
