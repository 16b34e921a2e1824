"""The desk in a real browser, on a class that `grade` made."""

import csv
import shutil
import zipfile

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.cli import main
from grader.marking import decide, replace_files
from grader.results import Author, Findings, Review, msg
from grader.scoring import Comment
from tests.support.browser import browser, overflows, serious_faults, tab  # noqa: F401
from tests.support.gradebooks import hand_in, scores
from tests.support.lms_files import classroom, moodle_download, moodle_worksheet
from tests.support.packaging import write_folder
from tests.support.servers import RIGHT, WRONG, until
from tests.support.written_work import FORMATS, report_in, reviewing, write_lab

pytestmark = pytest.mark.slow

LAPTOP = {"width": 1366, "height": 768}
DOUBTED = Findings(reviews=(Review(msg("intake.empty")),))
ANSWERS = ["The order of the terms does not change a sum.", "Adding zero leaves a number alone."]
HOLD_REQUESTS = """() => {
  const [send, free] = [fetch, new Promise((resolve) => { window.letGo = resolve; })];
  window.fetch = (...request) => free.then(() => send(...request));
}"""
"""Until `letGo()`. A route of Playwright's can miss a request that follows it at once."""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The first student's code has another name, the second's zip is damaged, the third errs."""
    root, students = tmp_path_factory.mktemp("keyboard"), classroom(30)
    reports = {kind: report_in(kind, ANSWERS) for kind in FORMATS}
    for at, student in enumerate(students):
        student.files = RIGHT | reports[FORMATS[at % len(FORMATS)]]
    students[0].files["sums.py"] = RIGHT["sums.py"].replace(b"add", b"plus")
    students[1].files = {"work.zip": b"PK\x03\x04 cut short"}
    students[2].files |= WRONG
    students[-1].files = RIGHT | report_in("docx", ["Lab 1", "Nadia ROUX", *ANSWERS])
    write_folder(root / "in", moodle_download(students))
    (root / "worksheet.csv").write_bytes(moodle_worksheet(students, maximum=120))
    lab = write_lab(root / "lab").folder
    arguments = [lab, root / "in", "--out", root / "out", "--sandbox", "none", "-j1"]
    done = CliRunner().invoke(main, ["grade", *map(str, arguments)])
    assert done.exit_code == 0 and "grader review" in done.output.splitlines()[-1], done.output
    return root, [str(student.number) for student in students]


@pytest.fixture
def server(graded, tmp_path):
    with reviewing(shutil.copytree(graded[0] / "out", tmp_path / "out")) as running:
        yield running


class Keys:
    def __init__(self, page):
        self.page, self.count = page, 0
        page.set_viewport_size(LAPTOP)

    def press(self, *keys):
        """As fast as a browser takes them, and then waits until all is saved."""
        for key in keys:
            self.page.keyboard.press(key)
        self.count += len(keys)
        self.page.wait_for_selector("body:not([data-busy])")

    def go(self, key):
        with self.page.expect_navigation():
            self.page.keyboard.press(key)
        self.count += 1

    def type(self, text):
        self.page.keyboard.type(text)

    def student(self):
        return self.page.url.partition("id=")[2].partition("&")[0]


def test_a_class_is_marked_settled_and_exported_from_the_keyboard(graded, server, tab):  # noqa: F811
    (root, ids), book, keys = graded, server.site.book, Keys(tab)
    renamed, damaged, wrong = ids[:3]
    tab.goto(server.link("Ada"))
    keys.go("n")

    # The doubts come first.
    for _ in range(2):
        if keys.student() == renamed:
            keys.press("Tab", "Tab", "Tab", "Enter")
            keys.type("add = plus")
            with tab.expect_navigation(timeout=90_000):
                keys.press("Control+Enter")
            assert book.grade(renamed).score == 120
        else:
            assert keys.student() == damaged and "sent again?" in tab.inner_text(".doubt")
            keys.press("Tab", "Tab", "Enter")
        keys.go("Enter")

    # One key for a student with whom the marker agrees, and two more for each disagreement.
    keys.count, seen = 0, []
    while "/student" in tab.url:
        seen.append(keys.student())
        if len(seen) == 1:
            keys.press("a", "ArrowLeft", "b", "Space")
        keys.go("Enter")
    assert (len(seen), keys.count) == (28, 28 + 2 * 2)
    expected = dict.fromkeys(ids, 120) | {wrong: 60}
    expected[seen[0]] -= 15

    # An appeal: the code is mended, an item and a comment are given, and a mark is undone.
    keys.press("/")
    keys.type(wrong)
    keys.go("Enter")
    keys.press("j")
    keys.go("Enter")
    keys.go("Shift+X")
    keys.press("e", "Control+a")
    keys.type("def add(a, b): return a + b")
    keys.press("Escape", "r")
    keys.type("sent the wrong file")
    keys.go("Enter")
    tab.wait_for_selector("#panel:not([data-waiting])", timeout=90_000)
    keys.press("a", "Shift+I")
    keys.type("Mended by staff")
    keys.press("Tab", "-", "4", "Enter")
    keys.press("Shift+M")
    keys.type("Say why.")
    keys.press("Escape")
    keys.press("b", "ArrowLeft")
    keys.go("Shift+U")
    keys.go("Enter")
    expected[wrong] += 60 - 4
    [comment] = book.grade(wrong).placed_comments
    assert (comment.text, comment.place.excerpt) == ("Say why.", ANSWERS[0])

    with tab.expect_file_chooser() as choosing:
        keys.go("Shift+E")
        keys.press("f")
    choosing.value.set_files(root / "worksheet.csv")
    keys.go("Control+Enter")
    files = []
    for key in "12":
        with tab.expect_download() as download:
            keys.press(key)
        files.append(download.value.path())
    rows = csv.DictReader(files[0].read_text("utf-8-sig").splitlines())
    exported = {row["Identifier"].split()[-1]: float(row["Grade"]) for row in rows}
    del expected[damaged]
    assert exported == expected and len(zipfile.ZipFile(files[1]).namelist()) == 29
    assert not tab.errors


def test_two_markers_see_each_others_change_and_keep_what_they_type(graded, server, browser, tab):  # noqa: F811
    student, other = graded[1][5], browser.new_page()
    ada, bob = Keys(tab), Keys(other)
    for keys, name in ((ada, "Ada"), (bob, "Bob")):
        keys.page.goto(server.link(name))
        keys.page.goto(f"{server.site.config.url}/review/student?id={student}")
    bob.press("Shift+C")
    bob.type("Well put")
    ada.press("a", "Space", "Shift+C")
    ada.type("See me")
    other.get_by_role("status").get_by_text("marked 50%").wait_for()
    bob.type(", mostly.")
    bob.press("Escape")
    tab.get_by_role("status").get_by_text("Well put, mostly.").wait_for()
    bob.press("b", "ArrowLeft")

    ada.press("Escape")
    assert "changed while you were looking" in tab.get_by_role("alert").inner_text()
    assert tab.input_value("[name=comment]") == "See me"
    grade = server.site.book.grade(student)
    assert (grade.score, grade.comment) == (105, "Well put, mostly.")
    other.close()


def test_nothing_typed_is_lost_without_a_warning(graded, server, tab):  # noqa: F811
    student, keys, book, asked = graded[1][5], Keys(tab), server.site.book, []
    tab.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    tab.goto(server.link("Ada"))
    tab.goto(f"{server.site.config.url}/review/student?id={student}")
    keys.press("Shift+C", "a", "Enter", "b")
    assert tab.is_visible("#unsaved")
    keys.press("Escape")
    assert book.grade(student).comment == "a\nb" and not tab.is_visible("#unsaved")
    assert "Comment: a" in tab.inner_text("#undo-step")

    keys.press("Shift+C", "Control+End", "c")
    tab.click("[id='none:order']", delay=300)
    until(lambda: book.grade(student).comment == "a\nbc")
    assert book.grade(student).checks["order"].score == 0
    keys.press()
    keys.press("Shift+C", "Control+End", "d")
    with tab.expect_navigation():
        tab.click("[data-key=J]")
    assert book.grade(student).comment == "a\nbcd" and keys.student() != student and not asked

    keys.go("Shift+X")
    keys.press("e", "#")
    with tab.expect_event("dialog"):
        tab.click(".filters a", no_wait_after=True)
    assert asked == ["beforeunload"] and "#" in tab.input_value("[name=text]")
    assert not tab.errors


def test_text_that_is_typed_as_a_comment_never_marks(graded, server, tab):  # noqa: F811
    student, keys, book = graded[1][5], Keys(tab), server.site.book
    text, before = "A good start.\n\nBut a 1 b 2 is Just wrong.", scores(book)
    tab.goto(server.link("Ada"))
    tab.goto(f"{server.site.config.url}/review/student?id={student}")
    for opening in (("Shift+M",), ("a", "Shift+M")):  # with no passage, it is the comment
        keys.press(*opening)
        keys.type(text)
        keys.press("Escape")
    grade = book.grade(student)
    assert [grade.comment, *(each.text for each in grade.placed_comments)] == [text] * 2

    for box in ("reason", "item-text"):
        tab.focus(f"[name={box}]")
        for line in text.splitlines():
            keys.type(line)
            keys.press("Enter")
        keys.press("Escape")
    assert keys.student() == student and book.grade(student).to_mark

    # The marker begins the next student's comment before their page has come.
    tab.evaluate(HOLD_REQUESTS)
    tab.keyboard.press("Enter")
    tab.keyboard.press("Shift+C")
    keys.type(text[:5])
    with tab.expect_navigation():
        tab.evaluate("letGo()")
    keys.press()
    keys.type(text[5:])
    keys.press("Escape")
    assert keys.student() != student and book.grade(keys.student()).comment == text
    assert scores(book) == before and not tab.errors


def test_the_next_students_work_comes_ahead_and_is_used_only_if_it_is_the_same(graded, server, tab):  # noqa: F811
    keys, book = Keys(tab), server.site.book
    tab.goto(server.link("Ada"))

    def next_desk(meanwhile):
        """What the server sent for the next student, after `meanwhile` has had their id."""
        with tab.expect_response("**/work?id=*") as ahead:
            tab.goto(f"{server.site.config.url}/review/student?id={graded[1][5]}")
        ahead.value.finished()
        tab.wait_for_timeout(200)
        student = ahead.value.url.partition("id=")[2]
        meanwhile(student)
        with tab.expect_response(f"**/student?id={student}") as turned:
            keys.go("Shift+J")
        return turned.value.text()

    sent = next_desk(lambda student: decide(book, student, [Comment("Since then")], by="Bob"))
    assert 'class="work-file"' not in sent and tab.input_value("[name=comment]") == "Since then"
    assert tab.locator("#work .work-file").count() > 1
    tab.wait_for_selector("#work.with-lines")  # or the browser could not search a PDF

    new = RIGHT | {"notes.txt": b"Sent later"}
    next_desk(lambda student: replace_files(book, student, new, by="Bob", reason="appeal"))
    assert "Sent later" in tab.text_content("#work") and not tab.errors


def test_a_group_is_marked_with_two_keys_and_the_page_with_one(graded, server, tab):  # noqa: F811
    keys, book = Keys(tab), server.site.book
    tab.goto(server.link("Ada"))
    keys.go("Shift+A")
    keys.press("a", "Space")
    keys.go("Enter")
    keys.go("Enter")
    until(lambda: not any(grade.to_mark for grade in book.grades()))
    assert {grade.score for grade in book.grades(graded[1][3:])} == {115}


@pytest.mark.parametrize(("language", "scheme"), [("en", "light"), ("fr", "dark")])
def test_each_page_is_accessible_and_the_desk_fits_a_laptop(graded, server, tab, language, scheme):  # noqa: F811
    ids, book, review = graded[1], server.site.book, f"{server.site.config.url}/review"
    for student in ids[3:5]:
        hand_in(book, student, outcome=replace(book.grade(student).result, findings=DOUBTED))
    tab.set_viewport_size(LAPTOP)
    tab.emulate_media(color_scheme=scheme)
    tab.goto(server.link("Ada", language))
    like_cases = tab.get_attribute("a[href*='/group?']", "href").removeprefix("/review")
    desk = f"/student?id={ids[0]}&check=order"
    paths = ("", "/class", like_cases, "/across", "/items", "/teams", "/bonus", "/publish")
    for path in (*paths, "/export", f"/student-files?id={ids[0]}", desk):
        assert tab.goto(review + path).ok
        assert not serious_faults(tab) and not overflows(tab), path
    for shown in ("#work", "#accept", ".item.chosen"):
        box = tab.locator(shown).bounding_box()
        assert 0 <= box["y"] <= box["y"] + box["height"] <= LAPTOP["height"], shown
    assert tab.locator("#work").bounding_box()["width"] > LAPTOP["width"] / 2
    assert tab.locator(".doubts").count() == 1


def test_a_name_on_the_title_page_of_a_report_proposes_a_team(graded, server, tab):  # noqa: F811
    keys, book = Keys(tab), server.site.book
    book.enrol([Author("absent", "Roux Nadia")])
    tab.goto(server.link("Ada"))
    keys.go("Shift+T")
    for box in tab.locator("tr", has_text="same files").get_by_role("checkbox").all():
        box.uncheck()
    keys.go("Control+Enter")
    assert [partner.id for partner in book.grade("absent").partners] == graded[1][-1:]
