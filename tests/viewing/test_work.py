import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pypdfium2 as pdfium
import pytest
from PIL import Image

from grader.results import Outcome, Picture, Quote, msg
from grader.viewing import limits
from grader.viewing.cache import BoundedCache
from grader.viewing.model import Highlight, Wanted
from grader.viewing.notes import notes_of
from grader.viewing.work import file_of, picture_of, view_work
from tests.support.feedback import graded, result
from tests.support.reports import plot
from tests.support.viewing import SENTENCE, left_out, notebook_of, tree_of, viewed, zipped


def blank_pdf(pages, size=(600, 800)):
    document = pdfium.PdfDocument.new()
    for _ in range(pages):
        document.new_page(*size)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_file_that_cannot_be_shown_says_why_and_the_others_are_shown():
    files = {
        "a.pdf": "%PDF-1.4 cut",
        "b.docx": "no zip",
        "c.doc": "old",
        "d.ipynb": "{",
        "e.md": SENTENCE,
    }
    *unread, shown = sorted(viewed(files).views, key=lambda view: view.name)
    causes = [view.left_out[0].args["cause"].id.rpartition(".")[2] for view in unread]
    assert causes == ["damaged", "damaged", "format", "damaged"] and SENTENCE in shown.html


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.txt", "start\n" + "word " * (limits.CHARACTERS // 5) + "beyond", "end"),
        ("a.py", "start" + "\n" * limits.ELEMENTS + "beyond", "end"),
        ("a.html", "<p>start" + "<br>" * limits.ELEMENTS + "beyond", "end"),
        ("a.html", "<p>start<p>" + "a" * limits.CHARACTERS + "<p>beyond", "end"),
        ("a.md", "start $" + "x" * (limits.FORMULA_CHARACTERS + 1) + "$", "formulas"),
        ("a.md", "start" + "![](a.png)" * (limits.PICTURES + 1), "pictures"),
        ("a.md", "start ![](data:image/png;base64,AAAA)", "picture-format"),
        ("a.tex", r"start \begin{tikzpicture}\draw beyond;\end{tikzpicture}", "object"),
        (
            "a.ipynb",
            notebook_of(
                ("code", "start", {"output_type": "stream", "text": "beyond".center(9000, "x")})
            ),
            "output",
        ),
    ],
    ids=lambda value: str(value)[:14],
)
def test_the_marker_is_told_of_what_a_limit_leaves_out(name, content, said):
    [view] = viewed({name: content, "a.png": plot(1)}).views
    text = tree_of(view).text_content()
    assert "start" in text and "beyond" not in text and left_out(view) == [said]


def test_an_archive_is_opened_and_a_name_that_is_not_valid_text_is_shown():
    upload = {"caf\udce9.py": b"x = 1", "work.zip": zipped({"a.md": SENTENCE})}
    assert [view.name for view in viewed(upload).views] == ["work/a.md", "caf_.py"]
    assert file_of(upload, "work/a.md") == SENTENCE.encode() and file_of(upload, "b.md") is None


def test_too_many_files_or_pages_are_left_out_and_named():
    work = viewed(
        {f"{n:02}.py": "x = 1" for n in range(limits.FILES)} | {"report.pdf": blank_pdf(301)}
    )
    assert len(work.views) == limits.FILES and work.left_out[0].args["files"] == ["39.py"]
    assert len(work.views[0].pages) == 300 and left_out(work.views[0]) == ["pages"]


def test_a_page_of_any_size_is_drawn_at_a_bounded_one():
    work = viewed({"a.pdf": blank_pdf(1, (10, 14000)), "b.pdf": blank_pdf(1, (14000, 14000))})
    sizes = [Image.open(io.BytesIO(picture_of(work, v.name, 1).data)).size for v in work.views]
    assert max(width * height for width, height in sizes) < 3 * limits.PAGE_WIDTH**2


def test_the_cache_drops_what_was_used_longest_ago():
    cache, made = BoundedCache(25), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key), lambda _: 10)
    assert made == ["a", "b", "c", "b"] and cache.size == 20


def test_the_cache_makes_a_value_once_for_all_who_wait_and_keeps_no_failure():
    cache, asked, made = BoundedCache(100), threading.Barrier(3), []

    def get():
        asked.wait()
        return cache.get("a", lambda: made.append(threading.Event().wait(0.05)) or "value", len)

    with pytest.raises(ZeroDivisionError):
        cache.get("a", lambda: 1 / 0, len)
    with ThreadPoolExecutor(3) as pool:
        assert [f.result() for f in [pool.submit(get) for _ in range(3)]] == ["value"] * 3
    assert len(made) == 1


def test_words_about_a_picture_are_marked_as_such():
    read, picture = Quote(msg("read"), "Loss | Epoch", "a.md"), Picture(msg("curve"), "a.md", b"")
    outcome = Outcome("written", "passed", 1.0, exhibits=(read, picture))
    assert [note.beside_picture for note in notes_of(graded(result(outcome)))] == [True, False]


def test_of_the_graded_code_a_marked_file_comes_first_and_then_the_longest():
    files = {"a.py": b"x = 1", "b.py": b"x = 1 + 2", "c.py": b"x", "d.py": b"x = 1 + 2 + 3"}
    wanted = Wanted((Highlight(1, "c.py", line=1),), ("a.py", "b.py", "c.py"))
    views = view_work(files, wanted, str).views
    assert [view.name for view in views] == ["c.py", "b.py", "a.py", "d.py"]
