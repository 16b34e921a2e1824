# ruff: noqa: F811
import socket

import lxml.html
import pytest

from grader.server.sessions import Identity
from grader.viewing import library
from tests.support.browser import browser, tab  # noqa: F401
from tests.support.desks import desk
from tests.support.gradebooks import submission
from tests.support.needs import require
from tests.support.pictures import pdf_of
from tests.support.reports import plot
from tests.support.servers import (
    RIGHT,
    marker,
    serving,
    session_cookie,
    signed_in,
    until,
    write_assignment,
)
from tests.support.viewing import SENTENCE, hostile_files, notebook_of

PART = """
[parts.report]
title = { en = "Report", fr = "Rapport" }
points = 20
mode = "suggested"
"""
CHECK = '''
from grader.judge import check, msg, show
from grader.results import Quote


@check(part="report", points=1, fr="La perte.")
def test_loss(hand_in):
    """The loss."""
    for document in hand_in.documents.documents:
        for s in (s for s in document.sentences if "loss falls" in s.text):
            at, flags = s.place, (msg("viewing.as-sent"),)
            place = at.page, at.cell, at.paragraph
            show(Quote(msg("viewing.files"), s.text, s.file, "", *place, flags))
'''
FILLER = "".join(f"This is paragraph number {n}, which says little.\n\n" for n in range(40))
LONG_REPORTS = {
    "report.pdf": lambda: pdf_of(FILLER + SENTENCE),
    "report.md": lambda: (FILLER + SENTENCE).encode(),
    "report.ipynb": lambda: notebook_of(("markdown", FILLER), ("markdown", SENTENCE)),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("work")
    lab = write_assignment(root / "sums", PART, {"hidden/test_report.py": CHECK})
    with serving(root, assignment=lab) as server:
        yield server


def hand_in(server, student, files):
    attempt = server.book.add(submission(student), RIGHT | files)
    server.site.changes.notify()
    until(lambda: server.book.attempt(attempt.id).state == "graded")
    return attempt.id


def open_desk(server, page, student):
    [(name, value)] = session_cookie(server, Identity("Ada", "Ada", "staff")).items()
    page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{server.url}/review/student?id={student}")


def in_view(page, selector):
    box, frame = (page.locator(s).first.bounding_box() for s in (selector, ".work-file:visible"))
    return frame["y"] <= box["y"] and box["y"] + box["height"] <= frame["y"] + frame["height"]


def comment(server, page, student, text):
    """Types it in the box that the desk has opened, and gives its place."""
    page.keyboard.type(text)
    page.keyboard.press("Control+Enter")
    page.wait_for_selector(f".comment-note:has-text('{text}')")
    return server.book.grade(student).placed_comments[-1].place


@pytest.mark.slow
@pytest.mark.parametrize("name", LONG_REPORTS)
def test_choosing_a_check_shows_its_passage_and_the_keyboard_hangs_a_comment_there(
    server, tab, name
):
    hand_in(server, name, {name: LONG_REPORTS[name]()})
    open_desk(server, tab, name)
    for key in ("Shift+F", "b", "a"):
        tab.keyboard.press(key)
    assert in_view(tab, "mark.lit") and in_view(tab, ".margin-note.lit .note-flag")

    for key in ("Shift+L", "ArrowUp", "Enter"):
        tab.keyboard.press(key)
    place = comment(server, tab, name, "Say more")
    assert (place.file, place.excerpt) == (name, "This is paragraph number 39, which says little.")
    assert (place.page, place.cell) == {"report.pdf": (3, 0), "report.ipynb": (0, 1)}.get(
        name, (0, 0)
    )

    tab.reload()
    tab.locator(".comment-note").scroll_into_view_if_needed()
    note, line = (tab.locator(s).bounding_box() for s in (".comment-note", ".pin, .commented"))
    assert abs(note["y"] - line["y"]) < 30 and not tab.errors


def test_a_click_hangs_a_comment_on_a_line_of_code_or_a_point_of_a_page(server, tab):
    hand_in(server, "clicked", {"report.pdf": pdf_of(SENTENCE)})
    open_desk(server, tab, "clicked")
    size = tab.locator(".pdf-page").bounding_box()
    tab.click(".pdf-page", position={"x": size["width"] / 4, "y": size["height"] / 2})
    place = comment(server, tab, "clicked", "Empty here")
    assert (place.page, place.x, place.y) == pytest.approx((1, 0.25, 0.5), abs=0.005)

    tab.click("[role=tab]:has-text('sums.py')")
    tab.click(".numbered > li:nth-child(2)")
    place = comment(server, tab, "clicked", "<b>Good</b>")
    assert (place.file, place.line, place.excerpt) == ("sums.py", 2, "    return a + b")
    assert "<b>Good</b>" in tab.inner_text(".numbered > li:nth-child(2)") and not tab.errors


def test_hostile_files_run_nothing_and_load_nothing_even_without_the_pages_policy(server, browser):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        browser.new_context(bypass_csp=True) as context,
    ):
        files = hostile_files(f"http://127.0.0.1:{listener.getsockname()[1]}")
        hand_in(server, "hostile", files | {"<img src=x onerror=hacked=1>.md": b"A name."})
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url.partition("?")[0]))
        open_desk(server, page, "hostile")
        for file in page.get_by_role("tab").all():
            file.click()
            page.wait_for_function("[...document.images].every(i => i.complete || !i.offsetParent)")
        assert page.evaluate("window.hacked") is None
        assert page.locator("#work > .work-file > .work-body > .work-margin").count() == 11
        assert page.locator("#panel, #accept").count() == 2 and page.is_visible("#accept")
        assert page.locator("#work .work-file").count() == page.get_by_role("tab").count() == 12
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    paths = {url.removeprefix(server.url) for url in asked} - {"/review/state", "/review/work"}
    assert paths == {"/review/student", "/review/picture"}


def test_pictures_and_runs_are_only_for_staff_who_see_that_student(server):
    attempt = hand_in(server, "private", {"a.png": plot(1), "b.svg": b"<svg/>"})
    picture = f"/review/picture?attempt={attempt}&number=0&file="
    run = f"/review/run?attempt={attempt}&file=sums.py"
    stranger = Identity("Bo", "Bo", "staff", csrf="token", course=99)
    with marker(server) as ada, signed_in(server, "private") as student, marker(server) as bo:
        bo.cookies = session_cookie(server, stranger)
        everyone = (server.client, student, bo, ada)
        assert [who.get(picture + "a.png").status_code for who in everyone] == [401, 403, 404, 200]
        assert [who.post(run, data={"csrf": "token"}).status_code for who in everyone] == [
            *(401, 403, 404, 403)
        ]
        assert ada.get(run).status_code == 404  # none has started, and reading starts none
        assert ada.submit(run.replace("sums.py", "a.png")).status_code == 404
        assert ada.get(picture + "sums.py").status_code == 404
        headers = ada.get(picture + "b.svg").headers
        assert headers["content-disposition"] == "attachment"
        assert "sandbox" in headers["content-security-policy"]

        report = server.site.runs.start(server.book.attempt(attempt).graded_digest, {}, "sums.py")
        until(lambda: report.ending)
        assert [who.get(run).status_code for who in everyone] == [401, 403, 404, 200]


def test_run_it_shows_what_is_printed_as_text_and_changes_no_grade(server, tab):
    require("docker")
    printed = "<img src=x onerror=alert(1)> 5"
    script = f"from sums import add\nprint({printed[:-2]!r}, add(2, 3))".encode()
    hand_in(server, "ran", {"demo.py": script})
    before = server.book.grade("ran")
    open_desk(server, tab, "ran")
    tab.click("[role=tab]:has-text('demo.py')")
    tab.keyboard.press("Shift+R")
    tab.wait_for_selector(".run-state .banner.good", timeout=300_000)
    assert tab.inner_text(".run-outputs") == printed
    assert server.book.grade("ran") == before and not tab.errors


@pytest.mark.slow
def test_the_next_students_are_ready_before_the_marker_asks(server, monkeypatch):
    for student in ("zz-first", "zz-next", "zz-third"):
        attempt = hand_in(server, student, {"report.pdf": pdf_of(FILLER + student)})
    last_page = "picture", server.book.attempt(attempt).graded_digest, "report.pdf", 3
    with marker(server) as ada:
        [link] = lxml.html.fromstring(desk(ada, "zz-first").text).xpath("//a[@data-key='J']/@href")
        assert link.endswith("zz-next")
        until(lambda: server.site.views.cache.latest(last_page.__eq__))
        monkeypatch.setattr(library, "view_work", lambda *_: pytest.fail("parsed on demand"))
        monkeypatch.setattr(library, "picture_of", lambda *_: pytest.fail("drawn on demand"))
        for student in ("zz-next", "zz-third"):
            pages = lxml.html.fromstring(desk(ada, student).text).xpath("//img/@src")
            assert [ada.get(page).status_code for page in pages] == [200] * 3
