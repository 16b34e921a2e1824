"""A new attempt after marking: which files changed, and the earlier marks in one step."""

import lxml.html
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader import marking
from grader.cli import main
from grader.errors import UserError
from grader.messages import tell
from grader.results import Outcome, Quote, digest_of_each, msg
from grader.scoring import CommentAt, FilePlace, GiveItem, MarkCheck, SetPoints
from tests.support.desks import desk, send
from tests.support.gradebooks import change_rubric, result, submission
from tests.support.written_work import desk_app

FIRST = {"net.py": b"wrong", "report.md": b"Because.", "plot.png": b"picture"}
MENDED = FIRST | {"net.py": b"right"}


@pytest.fixture(autouse=True)
def _suggested(book):
    change_rubric(book, essay="suggested")


def upload(book, files, *students, cited="report.md", proposed=1.0):
    attempt = book.add(submission(*students or "a"), files)
    status = "passed" if proposed == 1 else "failed"
    essay = Outcome("explains", status, proposed, exhibits=(Quote(msg("x"), "Because.", cited),))
    found = result(files=tuple(files), digests=digest_of_each(files))
    book.finish(attempt, attempt.digest, replace(found, outcomes=(*found.outcomes[:2], essay)))


def mark(book, *actions, student="a", **more):
    marking.decide(book, student, actions, by="Ada", **more)
    marking.decide(book, student, marking.accepting(book.grade(student)), by="Ada", **more)


@pytest.mark.parametrize(
    ("actions", "score"),
    [
        ((), 100),
        ((MarkCheck("explains", 1.0),), 100),
        ((MarkCheck("explains", 0.5),), 90),
        ((SetPoints(7, "essay"),), 87),
        ((GiveItem(1),), 97),
    ],
)
@pytest.mark.parametrize("proposed", [1.0, 0.25])
def test_marks_wait_until_one_step_gives_them_again(book, actions, score, proposed):
    marking.add_item(book, "essay", "-3", "Vague.", by="Ada")
    upload(book, FIRST)
    mark(book, *actions)
    upload(book, MENDED, proposed=proposed)
    waiting = book.grade("a")
    assert not waiting.final
    assert marking.give_earlier_marks(book, "a", by="Bob") == ["essay"]
    grade = book.grade("a")
    assert (grade.score, grade.final, grade.since_marked) == (score, True, ())
    marking.undo(book, "a", by="Bob")
    assert book.grade("a").reviews == waiting.reviews


def test_the_doubt_names_the_files_since_the_attempt_that_was_marked(book):
    upload(book, FIRST | {"old.py": b""})
    mark(book, SetPoints(7, "essay"))
    upload(book, FIRST | {"old.py": b"", "report.md": b"A draft"})
    upload(book, MENDED | {"new.py": b"new"})
    doubt = next(d for d in book.grade("a").doubts if d.kind == "scoring.part-outdated")
    assert tell(doubt.with_changes()).endswith(
        "Compared with attempt 1, which was marked. Changed: net.py. New: new.py. Gone: old.py. "
        "The same, byte for byte: plot.png, report.md."
    )


@pytest.mark.parametrize(
    ("changed", "cited", "offered"),
    [
        ("lab.ipynb", "report.md", ["essay"]),
        ("lab.ipynb", "lab.ipynb", []),
        ("net.py", "net.py", []),
        ("report.md", "report.md", []),
        ("plot.png", "report.md", []),
        ("appendix.pdf", "report.md", []),
    ],
)
def test_marks_are_offered_only_if_all_that_changed_is_code(book, changed, cited, offered):
    upload(book, FIRST, cited=cited)
    mark(book)
    upload(book, FIRST | {changed: b"other"}, cited=cited)
    grade = book.grade("a")
    assert changed in tell(grade.since_marked[0].summary).partition("The same")[0]
    assert marking.earlier_marks(book, grade).parts == offered


@pytest.mark.parametrize("name", ["report-1.md", "report (1).MD", "lab/report.md"])
def test_a_renamed_file_keeps_its_marks_and_comments(book, name):
    upload(book, FIRST)
    mark(book, SetPoints(7, "essay"), CommentAt("Why?", FilePlace("report.md", 1)))
    files = {name if old == "report.md" else old: data for old, data in MENDED.items()}
    upload(book, files, cited=name)
    assert tell(book.grade("a").since_marked[0].summary).endswith(
        f"Changed: net.py. Only renamed or moved: report.md → {name}. "
        "The same, byte for byte: plot.png."
    )
    marking.give_earlier_marks(book, "a", by="Bob")
    grade = book.grade("a")
    assert (grade.score, grade.final) == (87, True)
    assert [comment.place.file for comment in grade.placed_comments] == [name]


@pytest.mark.parametrize(
    ("files", "offered"),
    [
        ({"lab/a.png": b"1", "lab/b.png": b"2", "lab/net.py": b"new"}, ["essay"]),
        ({"a.png": b"2", "b.png": b"1"}, []),
        ({"a.png": b"1", "b-1.png": b"other"}, []),
        ({"a.png": b"1", "b.txt": b"2"}, []),
        ({"a.png": b"1", "b-1.png": b"2", "b-2.png": b"2"}, []),
    ],
)
def test_a_file_is_renamed_only_if_one_like_it_takes_its_place(book, files, offered):
    upload(book, {"a.png": b"1", "b.png": b"2", "net.py": b"old"})
    mark(book)
    upload(book, files)
    assert marking.earlier_marks(book, book.grade("a")).parts == offered


@pytest.mark.parametrize(("content", "doubts"), [(b"Because.", []), (b"", ["scoring.partial"])])
def test_a_report_under_quite_another_name_is_not_gone(book, content, doubts):
    upload(book, FIRST)
    upload(book, {"net.py": b"right", "appendix.md": content}, proposed=0.0)
    assert [doubt.kind for doubt in book.grade("a").doubts] == doubts


def test_a_mark_on_the_new_attempt_is_not_replaced(book):
    upload(book, FIRST)
    mark(book, MarkCheck("explains", 0.5))
    upload(book, MENDED)
    marking.decide(book, "a", marking.clearing(book.grade("a"), ["essay"]), by="Bob")
    with pytest.raises(UserError, match="no earlier marks"):
        marking.give_earlier_marks(book, "a", by="Ada")


def test_each_partner_gets_their_own_earlier_marks(book):
    upload(book, FIRST, "a", "b")
    mark(book, SetPoints(15, "essay"))
    upload(book, MENDED, "a", "b")
    marking.give_earlier_marks(book, "a", by="Ada")
    assert [(g.score, g.final) for g in book.grades()] == [(95, True)] * 2
    mark(book, SetPoints(5, "essay"), student="b", team=False)
    upload(book, MENDED | {"net.py": b"tidier"}, "a", "b")
    marking.give_earlier_marks(book, "a", by="Ada")
    assert [(g.score, g.final) for g in book.grades()] == [(95, True), (85, False)]


def test_the_desk_says_what_changed_and_has_a_button_that_brings_comments_too(book):
    upload(book, FIRST)
    comments = (CommentAt(f"On {name}", FilePlace(name, 1)) for name in ("report.md", "net.py"))
    mark(book, MarkCheck("explains", 0.5), *comments)
    upload(book, MENDED)
    with desk_app(book) as sign_in:
        page = desk(ada := sign_in(), "a")
        html = lxml.html.fromstring(page.text)
        said = html.get_element_by_id("since-marked").text_content()
        assert "Changed: net.py." in said and "Give the earlier marks again: Essay" in said
        assert "Changed: net.py." in html.find_class("doubt")[0].text_content()
        assert send(ada, page, {"do": "earlier-marks"}).is_redirect
    grade = book.grade("a")
    assert (grade.score, grade.final) == (90, True)
    assert [comment.text for comment in grade.placed_comments] == ["On report.md"]


def test_the_commands_say_and_do_the_same(book):
    upload(book, FIRST)
    mark(book)
    upload(book, MENDED)
    shown = CliRunner().invoke(main, ["show", str(book.folder), "a"]).output
    assert "Changed: net.py." in shown and "--earlier-marks" in shown
    said = CliRunner().invoke(main, ["adjust", str(book.folder), "a", "--earlier-marks"]).output
    assert "Earlier marks given again: Essay." in said and book.grade("a").final
