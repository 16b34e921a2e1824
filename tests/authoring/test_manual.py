"""The author's pages against the product."""

import re
import shlex
from pathlib import Path

import msgspec
import pytest

import grader.judge
from grader.judge.mistakes import Mistake
from grader.settings import Settings, Text
from tests.support.assignments import write_files

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def keys_of(kind):
    if isinstance(kind, msgspec.inspect.StructType) and kind.cls is not Text:
        for field in kind.fields:
            yield from (field.name, *keys_of(field.type))
    for inner in (*getattr(kind, "types", ()), getattr(kind, "value_type", None)):
        yield from keys_of(inner) if inner else ()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("assignment-toml.md", list(keys_of(msgspec.inspect.type_info(Settings)))),
        ("authors.md", list(keys_of(msgspec.inspect.type_info(Mistake)))),
        ("authors.md", grader.judge.__all__),
    ],
)
def test_a_reference_leaves_nothing_out(name, words):
    assert len(words) > 5
    assert [w for w in words if not re.search(rf"`(@|with )?{w}[`(]", page(name))] == []


@pytest.mark.slow
def test_the_tutorial_can_be_followed_from_top_to_bottom(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial, said = page("authors.md").split("\n## ")[1], ""
    for name, kind, block in re.findall(r"(?s)(?:`([\w/.]+)`:\n\n)?```(\w+)\n(.*?)```", tutorial):
        if name:
            write_files(Path(), {name: block})
        for _, command, *words in map(shlex.split, block.splitlines() * (kind == "sh")):
            local = ["--sandbox", "none", "-j", 1] * (command in ("validate", "grade"))
            result = run(command, *words, *local)
            assert result.exit_code == 0, result.output
            said += result.output
    assert "Sound: 1 right solution, the starter and 2 mutants of 2 mistakes" in said
