"""How the lines of printed pages become paragraphs."""

import io

import matplotlib
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from grader.documents.figures import mark_captions
from grader.documents.formats.pages import Area, PrintedLine, Sheet, blocks_of_pages, whole_lines
from grader.documents.formats.pdf import read_pdf
from grader.documents.model import Block

SHEET = Sheet(1, 600, 840)
FULL = "the network learns a little more at every step of"


def line(text, top, left=50, right=550, size=10):
    return PrintedLine(text, Area(left, top, right, top + size), SHEET, size)


def paragraphs(*lines):
    return [(block.kind, block.text) for block in blocks_of_pages(lines, 1)]


def test_a_sentence_runs_on_in_the_first_of_two_columns():
    first = [line(text, 12 * n, 50, 290) for n, text in enumerate((FULL, f"MNIST, and {FULL}"))]
    second = [line(FULL, 12 * n, 310, 550) for n in range(2)]
    assert paragraphs(*first, *second) == [("text", f"{FULL} MNIST, and {FULL} {FULL} {FULL}")]


def test_a_caption_that_fills_its_line_does_not_swallow_the_next_paragraph():
    caption = "Figure 2: Error on the moons, with 8 neurons and a rate of 0.1"
    found = paragraphs(line(caption, 0), line(f"Then {FULL}", 28), line(FULL, 40))
    assert found == [("text", caption), ("text", f"Then {FULL} {FULL}")]


def test_a_long_listing_does_not_make_the_text_a_heading():
    listing = [line("f o r ( i n t i = 0 ; i < n ; i ++) {", 40 + 9 * n, size=7) for n in range(9)]
    assert paragraphs(line("Then the errors go back:", 0), *listing)[0][0] == "text"


def test_the_pieces_of_a_formula_stay_in_their_sentence():
    pieces = [line("The cost is (y - a)", 10, 50, 150), line("2", 6, 150, 154, 7)]
    pieces += [line("on each sample.", 10, 157, 230), line("Next line", 22, 50, 100)]
    assert [one.text for one in whole_lines(pieces)] == [
        "The cost is (y - a) 2 on each sample.",
        "Next line",
    ]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 60), st.integers(0, 12)), max_size=9))
def test_joining_pieces_keeps_every_word_in_its_order(places):
    pieces = [line(f"w{n}", y, x, x + 15, size) for n, (y, x, size) in enumerate(places)]
    assert " ".join(one.text for one in whole_lines(pieces)) == " ".join(p.text for p in pieces)


def test_the_letters_of_a_word_equation_are_made_whole():
    page = Figure(figsize=(8.27, 11.69))
    page.text(0.1, 0.9, "The error is 𝛿 at the output", family="STIXGeneral")
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        page.savefig(file := io.BytesIO(), format="pdf")
    assert [block.text for block in read_pdf(file.getvalue())] == ["The error is 𝛿 at the output"]


def test_a_numbered_heading_under_a_picture_is_no_caption():
    for text, kind in (("(4) Discussion", "text"), ("4 neurons on XOR", "caption")):
        assert mark_captions([Block("picture"), Block("text", text)])[1].kind == kind


def test_a_formula_that_is_set_larger_than_the_text_is_no_heading():
    lines = [line("Cost", 0, size=12), line("L = (y - a)", 40, size=12), line(FULL, 80)]
    assert [kind for kind, _ in paragraphs(*lines)] == ["heading", "text", "text"]
