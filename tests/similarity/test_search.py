import random
import unicodedata

import msgspec
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment import load_assignment
from grader.cli import main
from grader.documents import plain
from grader.documents.handouts import dump_ngrams, ngrams_of
from grader.gradebook import Gradebook
from grader.results import Author
from grader.similarity import search, similarity_page
from grader.similarity.fingerprints import CODE, PROSE, fingerprints, spans
from tests.support.feedback import texts
from tests.support.gradebooks import book, hand_in, result, rubric, scores, submission
from tests.support.lookalikes import disguised, essay, filled_skeleton, variants

__all__ = ["book"]

VARIANTS = variants()
ONE, OTHER = VARIANTS["exact_mse"], VARIANTS["error_added"]


def add(book, *students, **extracts):
    hand_in(book, *students, outcome=result(extracts=extracts))


def add_all(book, works):
    with book.transaction():
        for student, code in works.items():
            add(book, student, code=code)


def pairs(*books):
    found = search(*books).pairs
    return {(p.first.attempt.students[0], p.second.attempt.students[0]) for p in found}


def test_independent_solutions_raise_no_alarm(book):
    add_all(book, VARIANTS)
    assert pairs(book) == set()


def test_nor_do_they_when_all_hold_one_skeleton(book):
    add_all(book, {k: code | {"s.py": filled_skeleton(k)} for k, code in VARIANTS.items()})
    assert pairs(book) == set()


@pytest.mark.parametrize("size", [10, 30, 120])
def test_students_who_fill_in_the_same_gaps_alike_raise_no_alarm(book, size):
    add_all(book, {f"s{n}": {"s.py": filled_skeleton(n)} for n in range(size)})
    assert pairs(book) == set()


@pytest.mark.parametrize("noise", [0, 0.5])
def test_each_copy_is_found_renamed_reordered_and_padded(book, noise):
    book.put_blob("handouts", msgspec.msgpack.encode(load_assignment("mlp").given))
    add_all(book, VARIANTS)
    add_all(book, {f"copy of {k}": disguised(code, k, noise) for k, code in VARIANTS.items()})
    assert pairs(book) == {(name, f"copy of {name}") for name in VARIANTS}


def test_everyone_in_a_large_ring_is_listed(book):
    add_all(book, {f"s{n}": {"s.py": filled_skeleton(n)} for n in range(80)})
    ring = {f"ring{n}": disguised(OTHER, n) for n in range(16)}
    add_all(book, ring)
    assert {student for pair in pairs(book) for student in pair} == set(ring)


@pytest.mark.parametrize("form", ["code", "hashed sheet"])
def test_what_was_handed_out_is_no_likeness_even_if_few_use_it(book, form):
    add_all(book, VARIANTS | {"twin": OTHER})
    assert pairs(book) == {("error_added", "twin")}
    [text] = OTHER.values()
    hashed = dump_ngrams(ngrams_of(map(plain, text.splitlines())))
    name, content = ("given.py", text) if form == "code" else ("sheet.ngrams", hashed)
    book.put_blob("handouts", msgspec.msgpack.encode({name: content.encode()}))
    assert pairs(book) == set()


def test_partners_are_never_a_pair_even_after_they_split(book):
    add_all(book, {name: code for name, code in VARIANTS.items() if code is not ONE})
    add(book, "a", "b", code=ONE)
    add(book, "a", code=ONE)
    add(book, "b", code=disguised(ONE))
    assert pairs(book) == set()


def test_an_earlier_year_is_compared_with_this_one_and_not_with_itself(book, tmp_path):
    add_all(book, {"1": disguised(ONE)})
    with Gradebook.for_grading(tmp_path / "old", rubric()) as old:
        add_all(old, VARIANTS | {"twin": OTHER})
        assert pairs(book, old) == {("1", "exact_mse")}


def test_half_a_report_copied_is_found_and_a_shared_quotation_is_not(book):
    source = essay(0)
    for n in range(1, 12):
        add(book, f"s{n}", prose={"r.md": essay(n) + essay("quotation", 40) * (n < 3)})
    add(book, "source", prose={"r.md": source})
    add(book, "copy", prose={"r.pdf": source[: len(source) // 2].upper() + essay(99, 400)})
    assert pairs(book) == {("source", "copy")}


@pytest.mark.parametrize("others", [0, 3, 30])
def test_identical_reports_are_listed_however_many_share_most_of_their_text(book, others):
    for n in range(others):
        add(book, f"s{n}", prose={"r.md": essay(0) + essay(n + 1, 10)})
    add(book, "a", prose={"r.md": essay(0)})
    add(book, "b", prose={"mine.md": essay(0), "notes.txt": essay(99, 2000)})
    assert ("a", "b") in pairs(book)
    assert "<mark>" in similarity_page(book.rubric, search(book), 1)


def test_everyone_is_listed_when_a_whole_class_hands_in_one_report(book):
    for n in range(40):
        add(book, f"s{n}", prose={"r.md": essay(0)})
    found = pairs(book)
    assert len({student for pair in found for student in pair}) == 40 and len(found) <= 200


def test_the_same_line_of_usage_or_the_same_report_of_partners_is_not_listed(book):
    add(book, "a", "b")
    for student in "abcd":
        report = {"r.md": essay(0)} if student in "ab" else {}
        add(book, student, prose={"README.md": "Run main.py to train the network."} | report)
    assert pairs(book) == set()


def test_the_page_marks_what_is_shared_keeps_it_text_and_changes_no_grade(book):
    add_all(book, VARIANTS)
    [text] = OTHER.values()
    add(book, Author("x", "<b>Eve"), code={"<i>.py": text.replace('"tanh"', '"<script>"')})
    book.add(submission("waiting"), {})
    before = scores(book)
    outcome = CliRunner().invoke(main, ["similar", str(book.folder)])
    assert "100% of the code: error_added and <b>Eve [x]" in outcome.output
    assert "1 hand-in(s) are left out" in outcome.output
    page = (book.folder / "similarity.html").read_text("utf-8")
    assert "<mark>" in page and "&lt;script&gt;" in page and "similarity." not in page
    assert not any(markup in page for markup in ("<b>Eve", "<i>.py", "<script>"))
    assert scores(book) == before


def test_an_empty_class_has_no_pairs(book):
    assert pairs(book) == set()
    add(book, "a")
    add(book, "b")
    assert pairs(book) == set()


@given(st.text("ab.=#'\"\\\n (é1", max_size=200), st.sampled_from([CODE, PROSE]))
def test_any_text_is_marked_in_order_and_within_its_bounds(text, kind):
    text += "".join(random.Random(text).choices(["\nx = f(y)", " un mot", "'"], k=20))
    own, _ = fingerprints(kind, [text], {1})
    edges = [edge for span in spans(kind, text, own) for edge in span]
    assert edges == sorted(edges) and bool(edges) == bool(len(own))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_accents_count_for_nothing_however_they_are_encoded():
    text = "Le réseau à une couche cachée a été entraîné, et l'erreur décroît très vite."
    forms = (fingerprints(PROSE, [unicodedata.normalize(f, text)], ())[0] for f in ("NFC", "NFD"))
    assert next(forms).tolist() == next(forms).tolist() != []


def test_an_excerpt_drops_no_line_without_a_sign(book):
    between = {n: "".join(f"\nown {n} {k}" for k in range(n)) + "\n" for n in (4, 30)}
    add(book, "a", prose={"r.md": essay(1) + between[4] + essay(2) + between[30] + essay(3)})
    add(book, "b", prose={"r.md": f"{essay(1)} {essay(2)} {essay(3)}"})
    shown = texts(similarity_page(book.rubric, search(book), 1), "//pre")[0]
    assert "own 4 0 own 4 1 own 4 2 own 4 3" in shown
    assert "own 30 0" in shown and "own 30 15" not in shown and "…" in shown


def test_each_years_handouts_count_even_if_the_folders_have_one_name(book, tmp_path):
    [starter] = OTHER.values()
    add_all(book, VARIANTS)
    book.put_blob("handouts", msgspec.msgpack.encode({"starter.py": b"x = 1"}))
    with Gradebook.for_grading(tmp_path / "2026" / book.folder.name, rubric()) as old:
        old.put_blob("handouts", msgspec.msgpack.encode({"starter.py": starter.encode()}))
        add_all(old, {"old": OTHER})
        assert pairs(book, old) == set()
