import io
import os
import time
import zipfile
from contextlib import closing
from pathlib import Path

import lxml.html
import openpyxl
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.errors import GraderFault
from grader.gradebook import history
from grader.marking.spreadsheet.layout import manual_heading
from grader.results import Author, Review, msg
from grader.server.background import SideProcess
from grader.viewing import child
from tests.support.desks import desk, fields, send
from tests.support.gradebooks import submission
from tests.support.packaging import write_folder
from tests.support.servers import RIGHT, WRONG, marker, serving, until, write_assignment

MARKUP = "<img src=x onerror=alert(1)>"
PICTURE = Path(__file__).parents[2] / "reference/mlp/figures/learning_curves.png"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """On a folder that `grade` made."""
    root = tmp_path_factory.mktemp("review")
    write_folder(root / "in/graded-before", RIGHT)
    arguments = [write_assignment(root / "sums").folder, root / "in", "--out", root / "out"]
    done = CliRunner().invoke(main, ["grade", *map(str, arguments), "--sandbox", "none", "-j1"])
    assert done.exit_code == 0, done.output
    with serving(root) as server:
        yield server


@pytest.fixture
def ada(server):
    with marker(server, "Ada") as client:
        yield client


def hand_in(server, *students, files=WRONG, doubt=None, parts=()):
    reviews = (Review(msg(doubt), parts),) if doubt else ()
    attempt = server.book.add(submission(*students, reviews=reviews), files)
    server.site.changes.notify()
    until(lambda: server.book.attempt(attempt.id).state == "graded")


def test_a_folder_made_by_grade_is_reviewed_without_being_judged_again(server, ada):
    until(server.site.loops[-1].is_current.is_set)
    assert "return" in desk(ada, "graded-before").text
    assert sum("judged" in event.text for event in history(server.book, "graded-before")) == 1


def test_the_queue_puts_most_points_first_and_lists_a_team_once(server, ada):
    hand_in(server, "q-a", doubt="order", parts=("small",))
    hand_in(server, "q-b", "q-partner", doubt="order", parts=("signs",))
    hand_in(server, "q-c", doubt="order")
    rows = lxml.html.fromstring(ada.get("/review").text).xpath("//a[@data-row]")
    names = [row.text_content() for row in rows]
    assert [name for name in names if name.startswith("q-")] == ["q-c", "q-b", "q-a"]


def test_points_need_a_reason_go_to_the_team_and_bear_the_markers_name(server, ada):
    hand_in(server, "a/b?c", "partner", doubt="points")
    page, typed = desk(ada, "a/b?c"), {"points:signs": " 12,5", "comment": "Mind\r\nthe sign"}
    refused = send(ada, page, typed)
    assert refused.status_code == 422 and "need a reason" in refused.text
    assert dict(fields(refused))["points:signs"] == "12,5"

    assert send(ada, refused, {"reason": "nearly", "do": "accept"}).is_redirect
    grade = server.book.grade("partner")
    assert (grade.score, grade.comment, grade.final) == (52.5, "Mind\nthe sign", True)
    assert history(server.book, "partner")[-1].by == "Ada"
    table = server.book.folder / "grades.csv"
    until(lambda: "52.5" in table.read_text("utf-8"))

    send(ada, desk(ada, "partner"), {"points:signs": "", "alone": "on"})
    assert [server.book.grade(student).score for student in ("a/b?c", "partner")] == [52.5, 40]


@pytest.mark.parametrize("points", ["61", "-1", "nan", "1e999", "ten"])
def test_impossible_points_change_nothing(server, ada, points):
    typed = {"points:signs": points, "reason": "slip", "comment": "lost"}
    assert send(ada, desk(ada, "graded-before"), typed).status_code == 422
    assert not server.book.decisions(["graded-before"])


def test_two_markers_do_not_overwrite_each_other(server, ada):
    hand_in(server, "shared", doubt="two")
    with marker(server, "Bob") as bob:
        hers, his = desk(ada, "shared"), desk(bob, "shared")
        assert "Ada has it open" in his.text
        send(ada, hers, {"points:signs": "30", "reason": "half", "comment": "From Ada"})
        conflict = send(bob, his, {"points:small": "20", "reason": "style"})
        assert conflict.status_code == 409 and "From Ada" in conflict.text
        assert server.book.grade("shared").score == 70
        send(bob, conflict, {})
    grade = server.book.grade("shared")
    assert (grade.marks, grade.comment) == ({"signs": 30, "small": 20}, "From Ada")


def test_a_decision_can_be_undone(server, ada):
    hand_in(server, "undone")
    send(ada, desk(ada, "undone"), {"points:": "90", "reason": "slip"})
    number = history(server.book, "undone")[-1].decision
    assert server.book.grade("undone").score == 90
    send(ada, desk(ada, "undone"), {"undo": str(number)})
    assert server.book.grade("undone").score == 40


def test_one_decision_settles_a_group_but_not_one_who_changed_meanwhile(server, ada):
    for student in ("g1", "g2", "g3"):
        hand_in(server, student, doubt="like", parts=("signs",))
    links = lxml.html.fromstring(ada.get("/review").text).xpath("//a/@href")
    [link] = (link for link in links if "doubt+like" in link)
    page = ada.get(link)
    send(ada, desk(ada, "g3"), {"comment": "Seen"})
    answer = send(ada, page, {"points": "15", "reason": "fair", "comment": "Close"}, "beside")
    assert answer.status_code == 409
    grades = server.book.grades(["g1", "g2", "g3"])
    assert [(g.score, g.final, g.comment) for g in grades] == [
        (55, True, "Close"),
        (55, True, "Close"),
        (40, False, "Seen"),
    ]
    assert send(ada, answer, {}, "beside").is_redirect
    assert server.book.grade("g3").comment == "Seen\n\nClose"


def test_a_group_is_asked_for_its_work_again_in_one_step(server, ada):
    for student in ("again-1", "again-2"):
        hand_in(server, student, doubt="intake.empty")
    page = ada.get("/review/group", params={"key": "doubt intake.empty"})
    assert 'name="ask"' in page.text
    after = ada.get(send(ada, page, {"ask": "1"}, "beside").headers["location"])
    assert after.text.count("Please hand it in again.") == 2
    grades = list(server.book.grades(["again-1", "again-2"]))
    assert all(grade.doubts[0].asked and not grade.final for grade in grades)


def test_points_are_added_to_a_group_once_however_often_its_form_is_sent(server, ada):
    for student in ("twice-1", "twice-2"):
        hand_in(server, student, doubt="loading.tie")
    page = ada.get("/review/group", params={"key": "doubt loading.tie"})
    typed = {"points": "5", "target": "add", "reason": "unfair"}
    answers = [send(ada, page, typed, "beside") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [303, 303]
    assert [server.book.grade(s).score for s in ("twice-1", "twice-2")] == [45, 45]


def test_the_table_that_is_downloaded_has_the_latest_decision(server, ada):
    hand_in(server, "downloaded")
    send(ada, desk(ada, "downloaded"), {"points:": "77", "reason": "slip"})
    table = ada.get("/review/grades.csv").content
    assert b"downloaded,,77," in table
    until(lambda: (server.book.folder / "grades.csv").read_bytes() == table, 20)


@pytest.mark.parametrize(
    ("files", "choice"),
    [
        ({"sums.py": WRONG["sums.py"], "draft.py": RIGHT["sums.py"]}, {"file": "draft.py"}),
        ({"sums.py": b"def plus(a, b):\n    return a + b\n"}, {"names": " add=plus \r\n\r\n"}),
    ],
)
def test_choosing_a_file_or_mapping_a_name_regrades(server, ada, files, choice):
    student = f"by-{next(iter(choice))}"
    hand_in(server, student, files=files)
    assert server.book.grade(student).score < 100
    for wrong in ({"file": "absent.py"}, {"names": "subtract = plus"}):
        assert send(ada, desk(ada, student), {"do": "regrade", **wrong}).status_code == 422
    send(ada, desk(ada, student), {"do": "regrade", **choice})
    until(lambda: server.book.grade(student).score == 100)


def test_a_students_work_is_shown_as_text_and_is_never_opened_by_the_server(
    server, ada, monkeypatch
):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("sums.py", f"# {MARKUP}\nx = '{MARKUP}'\n")
        archive.writestr("long.py", MARKUP * 100)
        archive.writestr("report.txt", f"My report is about sums, and says {MARKUP} to the marker.")
        archive.writestr(f"{MARKUP}.html", "<script>alert(1)</script>")
        archive.writestr("curves.png", PICTURE.read_bytes())
    monkeypatch.setattr(child, "JOBS", None)  # in this process only
    hand_in(server, MARKUP, files={"work.zip": packed.getvalue()})

    page = desk(ada, MARKUP)
    tree = lxml.html.fromstring(page.text)
    assert "My report is about sums" in tree.xpath("//*[@data-file='report.txt']")[0].text_content()
    assert f"# {MARKUP}" in tree.xpath("//*[@data-file='sums.py']")[0].text_content()
    [picture] = tree.xpath("//img/@src")
    assert ada.get(picture).headers["content-type"] == "image/jpeg"
    for path in ("/review", "/review/class"):
        assert MARKUP not in ada.get(path).text

    [link] = {href for href in tree.xpath("//a/@href") if href.endswith(".html")}
    download = ada.get(link)
    assert download.content == b"<script>alert(1)</script>"
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    assert "sandbox" in download.headers["content-security-policy"]


def test_points_saved_in_the_spreadsheet_are_taken_up_while_it_runs(server):
    hand_in(server, "typed")
    path = server.book.folder / "grades.xlsx"

    def row_of_typed():
        sheet = openpyxl.load_workbook(path).active
        rows = [row for row in sheet.iter_rows() if row[0].value == "typed"]
        return rows and {head.value: cell for head, cell in zip(sheet[1], rows[0], strict=True)}

    until(lambda: (row := row_of_typed()) and row["score"].value == 40)
    cell = row_of_typed()[manual_heading("signs")]
    cell.value = 30
    cell.parent.parent.save(path.with_name("saving"))
    path.with_name("saving").replace(path)
    until(lambda: server.book.grade("typed").score == 70, 20)


def test_a_side_process_that_hangs_is_stopped_and_replaced():
    with closing(SideProcess(0.3)) as side:
        with pytest.raises(GraderFault, match="took more than"):
            side.call(time.sleep, 60)
        side.seconds = 60
        assert side.call(os.getpid) != os.getpid()


def test_someone_who_handed_in_nothing_can_be_found_and_given_a_total(server, ada):
    server.book.enrol([Author("17", "Éloïse Martin")])
    assert "1 student" in ada.get("/review/class", params={"q": "martin ELOISE"}).text
    send(ada, desk(ada, "17"), {"points:": "80", "reason": "by e-mail"})
    assert server.book.grade("17").score == 80
