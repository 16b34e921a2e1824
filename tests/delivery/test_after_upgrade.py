"""What the first release had sent is neither sent twice, nor lost, nor taken for a teacher's."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from grader.delivery.export.run import export
from grader.gradebook import Gradebook, destinations, outgoing
from grader.gradebook.ledger import GradeTrace, entry_of
from grader.intake.tables import read_table
from grader.pipeline.workers import local_workers
from tests.support.courses import Course
from tests.support.moodle_site import MoodleSite
from tests.support.servers import RIGHT, WRONG, receiving, serving, until, write_assignment
from tests.support.stored import FORMAT_3, restore, write_class_assignment

ADDS, FAILS = ({"sums.py": files["sums.py"].decode()} for files in (RIGHT, WRONG))


def exported(folder, roster=None, **options):
    with Gradebook.open(folder) as book:
        said = "\n".join(export(book, "moodle", folder / "upload", roster, **options).lines)
    table = read_table((folder / "upload" / "moodle-grades.csv").read_bytes(), "file")
    return said, {row.cells[0].split()[1]: row.cells[4] for row in table.rows}


def test_an_export_holds_only_the_change_that_was_accepted_before(tmp_path):
    restore("class", tmp_path)
    said, grades = exported(tmp_path)
    assert grades == {"104": "19.5"}
    assert "not from here" not in said


def test_a_fresh_worksheet_is_read_as_it_was_before(tmp_path):
    restore("class", tmp_path)
    shown = {"101": "3.00", "102": "15.00", "103": "11.00", "104": "20.00"}
    worksheet = shutil.copy(FORMAT_3 / "class" / "worksheet.csv", tmp_path / "fresh.csv")
    lines = worksheet.read_text("utf-8").splitlines()
    cells = (line.replace(",,20.00", f",{shown.get(line[12:15], '')},20.00") for line in lines)
    worksheet.write_text("\n".join(cells), "utf-8")
    with closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db, db:  # whatever today's date
        db.execute(
            "UPDATE deliveries SET delivery = CAST(replace(delivery, '2027-', '2024-') AS BLOB)"
        )
    said, grades = exported(tmp_path, worksheet)
    # 101 had been overwritten and not imported, 102 has arrived, and a teacher has changed 103.
    assert [grades.get(number) for number in shown] == ["20", None, None, "19.5"]
    assert "11.00 there, 14.17 here" in said


def test_a_score_that_was_stored_before_its_rounding_has_not_changed(tmp_path):
    restore("class", tmp_path)
    with closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db, db:
        rounding = """replace(content, '"round_to":0.01', '"round_to":2.0')"""
        db.execute(f"UPDATE blobs SET content = CAST({rounding} AS BLOB) WHERE name = 'rubric'")
    with Gradebook.open(tmp_path) as book:
        [owed] = outgoing(book, "moodle", ["103"])
    assert (owed.sent.score, owed.grade.score, owed.status) == (85, 86, "same")


def test_a_post_that_was_waiting_goes_under_its_old_id_and_no_other_does(tmp_path):
    restore("class", tmp_path / "out")
    with closing(sqlite3.connect(tmp_path / "out" / "gradebook.sqlite")) as db:
        [(waiting,)] = db.execute("SELECT letter FROM outbox")
    assignment = write_class_assignment(tmp_path / "sums")
    with (
        receiving() as lms,
        serving(tmp_path, {"GRADER_RESULT_URL": lms.url}, assignment=assignment) as server,
    ):
        until(lambda: server.site.outbox.retry_now() or lms.posts)
        until(lambda: not server.site.outbox.waiting())
        [column] = (name for name in destinations(server.book) if "Lab 1" in name)
        entry = entry_of(server.book, column, "lti-9d810a076d-2")
    assert [(post["student"], post["id"]) for post in lms.posts] == [("h2", waiting)]
    assert (entry.traces, entry.send, entry.unanswered) == ((GradeTrace(0.3, 1),), None, None)
    assert entry.left == datetime.fromtimestamp(1798908308, UTC)


@pytest.fixture
def synced(tmp_path, monkeypatch):
    """Moodle as that release left it: Ann's 20 is ours, and a teacher has changed Bob's."""
    with (
        MoodleSite(now=datetime(2026, 3, 1, 12, tzinfo=UTC)) as site,
        local_workers(write_assignment(tmp_path / "sums"), "none", 1) as workers,
    ):
        course = Course(site, workers, tmp_path, monkeypatch)
        course.folder = tmp_path / "sums"
        restore("synced", course.out)
        site.hand_in(11, FAILS)
        site.hand_in(12, ADDS)
        site.tick(seconds=2)
        site.hand_in(11, {"sums.py": ADDS["sums.py"] + "#\n"})
        site.mark(12, 17)
        site.mark(11, 20, "<p>Hand-in of 1 March: 20/20. [0123456789]</p>")
        with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db, db:
            db.execute(
                "UPDATE blobs SET content = ? WHERE name = 'sync address'", [site.page.encode()]
            )
        yield course


def test_sync_sends_nothing_again_and_still_tells_our_grade_from_the_teachers(synced):
    report = synced.sync()
    assert (report.pulled, report.sent, synced.said) == (0, [], "")
    for user in (11, 12):
        synced.site.hand_in(user, FAILS)
    synced.sync()
    assert [synced.site.grade_of(user) for user in (11, 12)] == [8, 17]
    assert "a person graded it in Moodle (1): Bob" in synced.said


def test_a_push_that_was_unanswered_at_the_upgrade_is_ours_and_is_put_right(synced):
    intent = {"points": 5, "reference": "abcdef0123", "at": synced.site.now.isoformat()}
    with closing(sqlite3.connect(synced.out / "gradebook.sqlite")) as db, db:
        [(stored,)] = db.execute("SELECT pushed FROM sync_pushed WHERE student = 'user-11'")
        pushed = json.dumps(json.loads(stored) | {"intent": intent}).encode()
        db.execute("UPDATE sync_pushed SET pushed = ? WHERE student = 'user-11'", [pushed])
    synced.site.mark(11, 5, "<p>Hand-in of 1 March: 5/20. [abcdef0123]</p>")
    assert synced.sync().sent == ["Ann [user-11]: 20/20"]
    assert synced.site.grade_of(11) == 20
