"""The compiled modules that a sandbox is sent always match their text."""

import marshal
from importlib.util import MAGIC_NUMBER

import pytest

from grader.support.bytecode import bytecode_of


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def value_of(text):
    bytecode_of.cache_clear()  # as in a new process
    names = {}
    exec(marshal.loads(bytecode_of((("m", text),))["m"].removeprefix(MAGIC_NUMBER)), names)
    return names["x"]


def test_an_edited_module_is_compiled_again(cache):
    assert [value_of(text) for text in (b"x = 1", b"x = 2", b"x = 1")] == [1, 2, 1]
    assert len(list(cache.iterdir())) == 2


def test_a_file_that_was_cut_short_is_replaced(cache):
    value_of(b"x = 1")
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-3])
    assert value_of(b"x = 1") == 1 and len(file.read_bytes()) == len(whole)


def test_it_does_without_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file is in the way")
    assert value_of(b"x = 1") == 1


def test_a_syntax_error_is_left_to_the_sandbox(cache):
    assert bytecode_of((("m", b"x = ("),)) == {"m": b""}
