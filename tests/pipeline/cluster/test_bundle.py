import shutil

import pytest

from grader.assignment import load_assignment
from grader.errors import UserError
from grader.pipeline.cluster import bundle
from grader.sandbox.preparation import data_files
from tests.support.assignments import SETTINGS, write_files, write_tiny

REQUIRES = """
[parts.half.requires]
advice = {{ en = "Get them." }}
data = ["sets/train.csv"]
secret_data = ["test.csv"]
data_from = ["nowhere", "{place}"]
"""


def contents(assignment):
    """What student code and the checks read, under the names by which they know it."""
    found = data_files(assignment.sandbox, assignment.folder), assignment.data_of("half")
    return [{name: path.read_bytes() for name, path in paths.items()} for paths in found]


def test_data_from_anywhere_arrive_under_the_same_names(tmp_path):
    home = tmp_path / "home"
    inside = {"tiny/data/.hidden": "a", "tiny/data/deep/x.txt": "b"}
    outside = {"one/x.txt": "c", "two/x.txt": "d", "big/sets/train.csv": "e", "big/test.csv": "f"}
    write_files(home, {**inside, **outside, "big/unrelated.txt": "g"})
    data = f'data = ["data", "../one", "{(home / "two/x.txt").as_posix()}"]'
    settings = SETTINGS + data + REQUIRES.format(place=(home / "big").as_posix())
    assignment = load_assignment(write_tiny(home / "tiny", settings=settings))
    expected, packed = contents(assignment), bundle.pack(assignment, "none")
    shutil.rmtree(home)
    arrived, _ = bundle.unpack(packed, tmp_path)
    assert contents(arrived) == expected and len(expected[0]) == 5
    assert not list(tmp_path.rglob("unrelated.txt"))


def test_missing_or_oversized_data_are_refused_before_anything_is_sent(tmp_path, monkeypatch):
    folder = write_tiny(tmp_path / "tiny", settings=SETTINGS + REQUIRES.format(place="../big"))
    with pytest.raises(UserError, match="Get them"):
        bundle.pack(load_assignment(folder), "none")
    write_files(tmp_path, {"big/sets/train.csv": "12345", "big/test.csv": "12345"})
    monkeypatch.setattr(bundle, "MAX_SIZE", 9)
    with pytest.raises(UserError, match="at most"):
        bundle.pack(load_assignment(folder), "none")
