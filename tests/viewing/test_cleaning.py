import io
import re

import nh3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from grader.viewing.cleaning import clean
from grader.viewing.formats import view_of
from grader.viewing.model import ViewRequest
from grader.viewing.work import picture_of
from tests.support.reports import plot
from tests.support.viewing import (
    ADDRESS,
    hostile_files,
    hostile_markup,
    left_out,
    tree_of,
    viewed,
)

SITE = "http://127.0.0.1:9"
"""Nothing here opens it. The test in a browser has a listener of its own."""
FORBIDDEN_TAGS = {
    *("script", "style", "link", "base", "meta", "iframe", "object", "embed", "video", "svg"),
    *("a", "form", "button", "input", "mark", "h1", "section", "plaintext", "xmp", "mglyph"),
}
OUR_CLASSES = {"written", "output", "numbered", "cell", "missing", "address", *"kdsmc"}


def assert_inert(view):
    for element in tree_of(view).iter():
        assert element.tag not in FORBIDDEN_TAGS
        assert set(element.classes) <= OUR_CLASSES
        for name, value in element.attrib.items():
            assert not re.match("on|style|href|id$|srcset|background|data-high|height", name), name
            assert name != "src" or re.fullmatch(re.escape(ADDRESS) + r"\d+", value)
            assert name != "width" or len(value) < 6


def test_no_format_lets_through_a_script_a_load_a_style_or_one_of_our_own_classes():
    views = viewed(hostile_files(SITE)).views
    assert len(views) == 8
    for view in views:
        assert "Loose" in view.html, view
        assert_inert(view)
    assert {"active", "remote"} <= set(left_out(views[0]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(re.split("(?=[<$ ])", "".join(hostile_markup(SITE)))), max_size=30),
    st.sampled_from(["a.md", "a.html", "a.tex"]),
)
def test_hostile_markup_stays_inert_in_any_order(pieces, name):
    assert_inert(view_of(ViewRequest(name, "".join(["a", *pieces]).encode(), address=ADDRESS)))


def test_the_allow_list_holds_by_itself():
    cleaned = clean("".join(hostile_markup(SITE)[:13]) + f"<img src='{ADDRESS}3'>", ADDRESS)
    assert re.findall(r"src=\S+", cleaned) == [f'src="{ADDRESS}3">']
    assert not re.search("hacked|127.0|style|<a|<form", cleaned)


def test_cleaned_markup_cannot_close_the_box_that_holds_it():
    cleaned = clean("<li><div><table><li>out</li></table></div></li>", ADDRESS)
    assert nh3.clean(f"<div>{cleaned}</div>") == f"<div>{cleaned}</div>"


def test_a_picture_reaches_the_browser_as_its_pixels_alone():
    work = viewed({"a.png": plot(1) + b"<script>alert(1)</script>"})
    picture = picture_of(work, "a.png", 0)
    assert b"script" not in picture.data and Image.open(io.BytesIO(picture.data)).format == "JPEG"


@pytest.mark.parametrize("link", ["{path}", "file://{path}", "../../../../../../..{path}"])
def test_a_link_never_opens_a_file_of_this_machine(tmp_path, link):
    (path := tmp_path / "secret.png").write_bytes(plot(1))
    link = link.format(path=path.as_posix())
    work = viewed({"a.md": f"![]({link})", "b.tex": rf"\includegraphics{{{link}}}"})
    assert [(view.pictures, left_out(view)) for view in work.views] == [((), ["missing"])] * 2
