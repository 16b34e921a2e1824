"""With anonymous marking, nothing that a marker's browser gets says who a student is."""

import html
import json
import re
from contextlib import ExitStack
from unittest import mock
from urllib.parse import unquote_plus

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.gradebook import Gradebook
from grader.marking import decide, sharing
from grader.marking.regrades import ask
from grader.results import Author, Outcome, Quote, Raised, Review, digest_of_each, msg
from grader.scoring import Close, Comment, CommentAt, FilePlace, MarkCheck
from grader.server.anonymity.pseudonyms import Pseudonyms, pseudonyms_of
from grader.server.anonymity.redaction import HIDDEN, Redaction
from grader.server.config import desk_config
from grader.server.course.app import course_app
from grader.server.course.site import CourseSite
from grader.viewing.running import RunOutput, RunReport
from tests.support.desks import desk, send
from tests.support.gradebooks import book, change_rubric, hand_in, result, rubric, submission  # noqa: F401
from tests.support.packaging import zipped
from tests.support.pictures import colour_blocks
from tests.support.staff import Visitors, add_member, visiting
from tests.support.whole_courses import fill, opened, write_course

ZOE, OMAR = Author("48211", "Zoé Lefèvre"), Author("obenali", "Omar Benali")
WEI, HUGO = Author("77123", "Wei Nguyen"), Author("hugo.roux@example.edu", "Hugo Roux")
TELLING = re.compile(
    "zo[eé]|lef[eè]vre|48211|omar|benali|nguyen|77123|hugo|roux|zouzou|quentin", re.IGNORECASE
)
ADDRESS = re.compile(r'\b(?:href|src|data-[a-z-]+)="(/review[^"]*)"')
CODE, REPORT = "TP zouzou/zouzou_tp.py", "TP zouzou/Rapport_LEFEVRE.md"


def hands_in(book, authors, reviews=()):  # noqa: F811
    names = " et ".join(author.name for author in authors)
    files = {
        CODE: f"# {names}, {authors[0].id} <zouzou@example.org>\nx = 1 / 0\n".encode(),
        REPORT: f"# Rapport de {names}\n\nIt explains.\n\n![By {names}](zouzou.png)\n".encode(),
        "lisez-moi zouzou": b"Hello.",
        "TP zouzou/zouzou.png": colour_blocks(1),
    }
    attempt = book.add(submission(*authors, reviews=reviews), {"zouzou.zip": zipped(files)})
    quote = Quote(msg("class.page"), f"Rapport de {names}", REPORT, fingerprints=(7,))
    raised = Raised("ImportError", f"cannot read /work/{CODE}", CODE, 2, "f", f"# {names}")
    outcomes = (
        Outcome("adds", "passed", 1.0),
        Outcome("sorts", "failed", raised=raised),
        Outcome("explains", "passed", 1.0, exhibits=(quote,)),
    )
    whole = replace(result(), outcomes=outcomes, files=tuple(files), graded_files=(CODE,))
    book.finish(attempt, f"key-{attempt.digest}", whole)


@pytest.fixture
def lab(book):  # noqa: F811
    """Ada marks the team of Zoé and Omar, and Wei. Hugo is not hers."""
    change_rubric(book, essay="suggested", policy={"anonymous_marking": True})
    stranger = Review(msg("intake.other-name", listed="Quentin Absent", name=WEI.name))
    hands_in(book, (ZOE, OMAR)), hands_in(book, (WEI,), (stranger,)), hands_in(book, (HUGO,))
    ada = add_member(book, "Ada")
    for student in (ZOE, WEI):
        sharing.give(sharing.SharedLab(book, book), student.id, ada)
    placed = CommentAt("Here.", FilePlace(CODE, 1, excerpt="# Zoé Lefèvre"))
    confirmed = [Close(review.key) for review in book.grade(ZOE.id).reviews]
    decide(
        book, ZOE.id, [Comment("Bravo Zoé, go on."), *confirmed], by="Owner", reason="as Hugo Roux"
    )
    decide(book, ZOE.id, [placed], by="Ada")
    ask(book, OMAR.id, 1, "check:sorts", "Please look again. Omar")
    with visiting(book) as visitors:
        visitors.ada, visitors.pseudonym = visitors.member("Ada"), pseudonyms_of(book).of_student
        yield visitors


def told(answer):
    """What gives a student away, in the text or the headers of an answer."""
    text = answer.text if "image" not in answer.headers.get("content-type", "") else ""
    whole = unquote_plus(html.unescape(text + str(answer.headers)))
    return [whole[max(0, m.start() - 60) : m.end() + 20] for m in TELLING.finditer(whole)]


@pytest.mark.slow
def test_no_page_that_a_marker_can_reach_names_a_student(lab):
    waiting, seen = ["/review"], set()
    while waiting:
        if (address := waiting.pop()) in seen or address.startswith("/review/run"):
            continue
        seen.add(address)
        answer = lab.ada.get(address)
        assert answer.status_code == 200, address
        assert not told(answer), address
        waiting += map(html.unescape, ADDRESS.findall(answer.text))
    routes = {address.partition("?")[0].removeprefix("/review/") for address in seen}
    assert routes >= {"class", "student", "student-view", "across", "picture", "requests"}
    assert told(desk(lab.owner(), ZOE.id))


def test_a_real_id_name_or_file_name_opens_nothing(lab):
    ada = lab.ada
    assert ada.get("/review/student", params={"id": ZOE.id}).status_code == 404
    for name in (CODE, pseudonyms_of(lab.book).of_file(CODE)):
        assert ada.get("/review/file", params={"attempt": 1, "name": name}).status_code == 403
    for search in ("Lefèvre", ZOE.id):
        assert (
            lab.pseudonym[ZOE.id]
            not in ada.get("/review/class", params={"q": search}).text.split("</nav>")[1]
        )
    assert "1 student" in ada.get("/review/class", params={"q": lab.pseudonym[WEI.id]}).text
    version = lab.book.grade(WEI.id).version
    ada.submit("/review/group?key=x", student=f"{version}:{WEI.id}", comment="Found you.")
    assert not lab.book.grade(WEI.id).comment
    for page in ("teams", f"student-files?id={lab.pseudonym[ZOE.id]}"):
        assert ada.get(f"/review/{page}").status_code == 403


def test_marks_and_comments_reach_the_real_students_and_files(lab):
    ada, zoe = lab.ada, lab.pseudonym[ZOE.id]
    page = desk(ada, zoe)
    [shown] = lxml.html.fromstring(page.text).xpath("//textarea[@name='comment']/text()")
    file = pseudonyms_of(lab.book).of_file(CODE)
    assert shown == f"Bravo {HIDDEN}, go on." and file in page.text
    steps = [
        {"mark": "half:sorts"},
        {"do": "save"},
        {"do": "comment", "comment": f"{shown} See {file}."},
        {"do": "comment-at", "place": json.dumps({"file": file, "line": 2}), "place-text": "Why?"},
        {"answer": "1", "answer:1": "Half.", "answer-points:1": "99"},
        {"answer": "1", "answer:1": "Half."},
    ]
    answers = [send(ada, desk(ada, zoe), step) for step in steps]
    assert [answer.status_code for answer in answers] == [303, 303, 303, 303, 422, 303]
    assert not [told(answer) for answer in answers if told(answer)]
    grade = lab.book.grade(OMAR.id)
    assert (grade.score, grade.comment) == (70, f"Bravo Zoé, go on. See {CODE}.")
    assert [comment.place.file for comment in grade.placed_comments] == [CODE, CODE]
    undone = ada.submit("/review/undo", student=zoe)
    assert not told(undone) and not told(ada.get(undone.headers["location"]))


def test_answers_are_marked_across_the_share_under_pseudonyms(lab):
    page = lab.ada.get("/review/across?check=explains")
    assert send(lab.ada, page, {"mark": "half:"}).is_redirect
    marks = {g.student: g.checks["explains"].score for g in lab.book.grades()}
    assert marks == {ZOE: 10, OMAR: 10, WEI: 10, HUGO: 20}
    decide(lab.book, WEI.id, [MarkCheck("explains", 0)], by="Owner")
    assert not told(send(lab.ada, page, {"mark": "full:"}))


def test_what_a_run_prints_is_anonymous_too(lab):
    report = RunReport(CODE, [RunOutput("text", 0, f"{CODE} by Zoé: 42")])
    query = {"attempt": 1, "file": pseudonyms_of(lab.book).of_file(CODE)}
    with mock.patch.object(lab.site.runs, "report", return_value=report) as asked:
        answer = lab.ada.get("/review/run", params=query)
    assert asked.call_args.args[1] == CODE and ": 42" in answer.text and not told(answer)


@pytest.mark.parametrize("in_course", [False, True])
def test_what_only_a_roster_says_of_a_student_is_hidden_too(tmp_path, in_course):
    roster = "id,name,login\n20260017,Zoé Lefèvre,zlef\n20260018,Omar Benali,obenali\n"
    policy = {"anonymous_marking": True}
    with Gradebook.for_grading(tmp_path / "out-one", rubric(policy=policy)) as lab:
        code = "# Zoé, 20260017, with 20260018\nx = 42\n".encode()
        hand_in(lab, "zlef", content=code), lab.enrol([Author("obenali")])
        lab.put_blob("roster", None if in_course else roster.encode())
    with ExitStack() as stack:
        if in_course:
            fill(tmp_path, "two", {})
            home = stack.enter_context(opened(write_course(tmp_path, roster=roster)))
            course = CourseSite(home, desk_config("http://testserver"), "none", {})
            visitors, site = Visitors(course_app(course), course), course.labs["one"]
            stack.callback(site.views.close)
        else:
            home = stack.enter_context(Gradebook.open(tmp_path / "out-one"))
            site = (visitors := stack.enter_context(visiting(home))).site
        sharing.give(site.shared_lab, "zlef", add_member(home, "Ada"))
        address = site.at.review("/student", id=site.pseudonyms().of_student["zlef"])
        page = visitors.member("Ada").get(address).text
    assert f"# {HIDDEN}, {HIDDEN}, with {HIDDEN}" in page


def test_the_link_that_undoes_a_comment_names_nobody_on_another_students_page(lab):
    decide(lab.book, ZOE.id, [Comment("x " * 51 + "Bravo Lefèvre, and Omar too.")], by="Ada")
    decide(lab.book, ZOE.id, [Comment("Bravo Zoé and Omar.")], by="Ada")
    for _ in range(2):
        page = desk(lab.ada, lab.pseudonym[WEI.id])
        link = lxml.html.fromstring(page.text).get_element_by_id("undo-step").text
        assert "Bravo" in link and "Lef" not in link and not told(page)
        assert not told(lab.ada.get(lab.ada.submit("/review/undo").headers["location"]))


def test_the_instructor_is_told_of_students_whose_names_cannot_be_hidden(lab):
    assert "Markers see no names" in lab.owner().get("/review/staff").text
    hand_in(lab.book, Author("s108"))
    page = lab.owner().get("/review/staff").text
    assert "no whole name here: 1." in page and "Markers see no names" not in page


def test_a_marker_is_offered_no_edit_of_files_that_they_may_not_open(lab):
    hands_in(lab.book, (WEI,), (Review(msg("loading.no-code")),))
    assert "review.remedy" not in desk(lab.ada, lab.pseudonym[WEI.id]).text


CLASS = Pseudonyms(b"secret", [ZOE, OMAR, Author("1000", "Xavier Adam"), Author("max", "Max Page")])


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("LEFEVRE Zoe\u0301, n° 48211", "#, n° #"),
        ("lefevrezoe_v2 and tp_lefevre", "#_v2 and tp_#"),
        ("with Omar Benali (z.l@etu.univ.fr)", "with # (#)"),
        ("zoe@uni.example", "#@uni.example"),
        (r"/home/zlef/tp.py, C:\\Users\\Zo L\\tp", r"/home/#/tp.py, C:\\Users\\#\\tp"),
        ("Xavier initialisation, Adam, 1000 epochs", None),
        ("0.48211 and np.max(x@self.w), on this page", None),
    ],
)
def test_names_go_from_a_text_and_the_work_stays(text, redacted):
    redaction = Redaction(CLASS, [ZOE, Author("max", "Max Page")], [])
    assert redaction.text(text) == (redacted or text).replace("#", HIDDEN)


def test_a_name_without_its_umlaut_and_a_number_without_its_zero_go_too():
    redaction = Redaction(CLASS, [Author("04212", "Jörg Müller")], [])
    assert redaction.text("MUELLER, n° 4212") == f"{HIDDEN}, n° {HIDDEN}"


@given(st.lists(st.sampled_from(["Zoé", "Lefèvre", "48211", "a@b.fr", "x", " ", "\n", "[", "]"])))
@settings(derandomize=True, deadline=None)
def test_a_text_with_its_gaps_left_in_is_restored_whole(pieces):
    text, redaction = " ".join(pieces), Redaction(CLASS, [ZOE], [])
    assert not TELLING.search(redaction.text(text))
    assert redaction.restored(redaction.text(text), text) == text


def test_neither_changed_files_nor_a_better_copy_nor_a_refusal_names_a_student(lab):
    better = msg("loading.better-copy", others=["zouzou_v2.py"], credits={"adds": 1.0})
    for code in (b"1", b"2"):
        files = {CODE: code, REPORT: b"Same", "zouzou_v2.py": b""}
        found = {"files": tuple(files), "digests": digest_of_each(files)}
        attempt = lab.book.add(submission(WEI), files)
        lab.book.finish(attempt, attempt.digest, result("adds", reviews=[Review(better)], **found))
        if code == b"1":
            decide(lab.book, WEI.id, [MarkCheck("explains", 0.5)], by="Ada")
    page = desk(lab.ada, lab.pseudonym[WEI.id])
    assert "Changed: " in page.text and 'name="other-copy"' in page.text and not told(page)
    refused = send(lab.ada, page, {"keep": "absent"})
    assert "has no open review" in refused.text and not told(refused)
