import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grader.support.text import decode

TYPED = "abc e\n;,#=()éèÉçœ€’«»ü×²"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(text=st.text(TYPED + "δσ∂→═😀李"))
@example(text="# -*- coding: cp1252 -*-\nδ = 1\n")
@example(text="#é×")
def test_unicode_is_never_taken_for_another_encoding(encoding, text):
    assert decode(text.encode(encoding)) == text


@given(st.text(TYPED))
def test_windows_text_is_read_however_odd_it_looks(text):
    text = f"é {text}"  # which is no UTF-8
    assert decode(text.encode("cp1252")) == text
