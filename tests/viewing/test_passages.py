from hypothesis import given, settings
from hypothesis import strategies as st

from grader.viewing.model import Highlight
from grader.viewing.passages import SearchedText, letters_in
from tests.support.viewing import SENTENCE, tree_of, viewed


def found(pieces, quote, *hints):
    return [pieces[n][start:end] for n, start, end in SearchedText(pieces).find(quote, *hints)]


def test_accents_ligatures_and_a_hyphen_at_the_end_of_a_line_do_not_hide_a_passage():
    pieces = ["Avant. Le r´eseau a ﬁni son appren-\ntissage. Après."]
    assert found(pieces, "Le réseau a fini son apprentissage.") == [pieces[0][7:-7]]


def test_a_sentence_is_found_on_both_sides_of_a_footer_which_is_not_marked():
    footer = "University of Somewhere, department of computing, autumn term, page three of ten"
    pieces = ["The loss falls quickly, and then it", footer, "stays flat for a hundred epochs."]
    parts = found(pieces, SENTENCE)
    assert parts[0].startswith("The loss falls") and parts[-1].endswith("hundred epochs.")
    assert "Somewhere" not in "".join(parts)


def test_of_two_equal_passages_the_one_under_its_heading_or_on_its_page_is_taken():
    text = SearchedText([SENTENCE, "Discussion", SENTENCE])
    assert [text.find(SENTENCE, *hint)[0].piece for hint in ((), ("Discussion",), ("", 2))] == [
        0,
        2,
        2,
    ]


def test_words_that_are_not_there_are_not_marked_anywhere():
    assert found([SENTENCE], "The loss falls quickly" + " in another report altogether" * 4) == []
    assert found([SENTENCE], "") == []


def test_passages_that_overlap_or_cross_markup_leave_the_text_as_it_was():
    one, two = (
        "First comes this sentence. Then a bold one follows.",
        "Then a bold one follows. And a last.",
    )
    text = "First comes this sentence. Then a **bold** one follows. And a last. Unmarked."
    tree = tree_of(
        viewed({"a.md": text}, Highlight(1, "a.md", one), Highlight(2, "a.md", two)).views[0]
    )
    assert tree.text_content().strip() == text.replace("*", "")
    for number, quote in (("1", one), ("2", two)):
        marks = [m for m in tree.iter("mark") if number in m.get("data-highlights").split()]
        assert "".join(mark.text for mark in marks) == quote


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("abé ﬁß.-\n\u0301", max_size=12), max_size=6), st.data())
def test_any_stretch_of_the_text_is_found_whole_however_the_text_is_cut(pieces, data):
    whole = "".join(pieces)
    start = data.draw(st.integers(0, len(whole)))
    quote = whole[start : data.draw(st.integers(start, len(whole)))]
    marked = letters_in("".join(found(pieces, quote)))
    assert letters_in(quote) in marked and len(marked) <= len(letters_in(quote)) + 2


def test_an_item_of_a_numbered_list_is_found_from_its_first_word_and_no_earlier():
    items = ["One hidden layer can approximate it.", "No, it does not guarantee the right weights."]
    text = SearchedText(["Exercise 1.1", *items])
    for n, item in enumerate(items, 1):
        assert text.find(f"{n}. {item}") == [(n, 0, len(item))]
