"""Whatever an author types, it is read or it is told, and the examples that are given work."""

import re
import tomllib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UserError
from grader.judge.mistakes import Mistake
from grader.settings import Settings
from grader.settings.reading import read_tables
from grader.settings.schema import conformed

KEYS = st.sampled_from(
    [*Settings.__struct_fields__, *Mistake.__struct_fields__, "en", "fr", "points", "due", "x"]
)
VALUES = st.recursive(
    st.booleans() | st.integers(-1, 3) | st.floats() | st.text(max_size=3) | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@pytest.mark.parametrize("kind", [Settings, dict[str, Mistake]])
@given(tables=st.dictionaries(KEYS, VALUES, max_size=5))
def test_tables_have_a_fault_exactly_when_they_cannot_be_converted(kind, tables):
    result, faults = conformed(tables, kind)
    if faults:
        with pytest.raises(msgspec.ValidationError):
            msgspec.convert(result, kind)
    else:
        msgspec.convert(result, kind)


@pytest.mark.parametrize("kind", [Settings, Mistake])
def test_each_example_is_accepted_in_place_of_the_wrong_value(kind):
    _, faults = conformed(dict.fromkeys(kind.__struct_fields__, None) | {"scale": []}, kind)
    examples = [found[1] for f in faults if (found := re.search("For example: (.*)", f.text))]
    assert len(examples) > 6
    tables = tomllib.loads("\n".join(examples))
    assert [f for f in conformed(tables, kind)[1] if "For example" in f.text] == []


@given(lines=st.lists(st.text("a=[]{}\"',.1 \\#:", max_size=8), max_size=5))
def test_any_text_is_read_or_refused_with_a_line(tmp_path_factory, lines):
    file = tmp_path_factory.getbasetemp() / "typed.toml"
    file.write_text("\n".join(lines), "utf-8")
    try:
        assert read_tables(file) == tomllib.loads("\n".join(lines))
    except UserError as error:
        assert all(re.search(r"typed.toml, line \d+: ", each) for each in str(error).split("\n"))
