import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import pytest

from grader.errors import GraderFault, UserError
from grader.gradebook import Gradebook, history
from grader.marking import decide
from grader.results import Author, Origin
from grader.scoring import SetPoints
from tests.support.gradebooks import (
    CHECKS,
    change_rubric,
    hand_in,
    result,
    rubric,
    scores,
    submission,
)


def test_everything_is_there_after_opening_again(tmp_path):
    files = {"a.py": b"x", "dossier/é\udce9.bin": b"\0\xff", "empty": b""}
    time = datetime(2027, 1, 1, 9, tzinfo=timezone(timedelta(hours=1)))
    with Gradebook.for_grading(tmp_path, rubric()) as book:
        attempt = book.add(submission("a", "b", time=time), files)
        book.finish(attempt, "k", result("adds", extracts={"code": {"a.py": "x"}}))
        book.enrol([Author("c", "Absent")])
        secret = book.secret
    with Gradebook.open(tmp_path) as book:
        grade = book.grade("b")
        assert scores(book) == {"a": 80, "b": 80, "c": None}
        assert (grade.partners, grade.result.extracts) == ((Author("a"),), {})
        assert grade.submission.time.isoformat() == time.isoformat()
        assert (book.files(attempt), book.secret, len(secret)) == (files, secret, 32)
        assert book.extracts(book.attempt(attempt.id)) == {"code": {"a.py": "x"}}


def test_a_folder_without_a_gradebook_is_refused_and_left_empty(tmp_path):
    with pytest.raises(UserError, match="no gradebook"):
        Gradebook.open(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_foreign_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "gradebook.sqlite"
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE notes (x)")
    for content in (path.read_bytes(), b"some text " * 99):
        path.write_bytes(content)
        with pytest.raises(UserError, match="not a gradebook"):
            Gradebook.for_grading(tmp_path, rubric())
        assert path.read_bytes() == content


def test_a_newer_format_is_refused(book):
    book.query("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer mlp-grader"):
        Gradebook.open(book.folder)


def test_a_second_grader_is_refused_but_a_reader_is_not(book):
    hand_in(book, "a")
    with pytest.raises(UserError, match="Another grader"):
        Gradebook.for_grading(book.folder, rubric())
    with Gradebook.open(book.folder) as reader:
        assert scores(reader) == {"a": 100}


def attempts(book, *judged):
    """Each is its files' names, and the checks that it fails. Gives the open reviews."""
    for number, (names, *failed) in enumerate(judged, len(book.attempts_of("a"))):
        outcome = result(*failed, files=tuple(names.split()))
        hand_in(book, "a", outcome=outcome, content=b"%d" % number)
    return [(review.message.args, review.parts) for review in book.grade("a").reviews]


def test_a_correction_sent_without_the_rest_of_the_work_goes_to_review(book):
    whole, alone = ("tp/a.py tp/b.py r.pdf", "adds"), ("a.py", "sorts", "explains")
    doubt = {"attempt": 1, "files": ["r.pdf", "tp/b.py"]}, ("code", "essay")
    assert attempts(book, whole, alone, alone) == [doubt]
    assert attempts(book, whole) == []


def test_a_missing_file_is_a_doubt_on_a_part_that_has_never_earned_anything(book):
    [(_, parts)] = attempts(book, ("a.py test.py", *CHECKS), ("a.py", "adds", "explains"))
    assert parts == ("essay",)
    decide(book, "a", [SetPoints(10, "essay")], by="me", reason="ran the earlier tests")
    assert book.grade("a").final


@pytest.mark.parametrize(("failed", "doubted"), [((), False), (("adds",), True)])
def test_joining_the_graded_files_is_a_doubt_only_if_points_are_lost(book, failed, doubted):
    apart = result("explains", files=("a.py", "b.py"), graded_files=("a.py", "b.py"))
    hand_in(book, "a", outcome=apart)
    assert bool(attempts(book, ("all.py", "explains", *failed))) == doubted


@pytest.mark.parametrize(
    "later", [("a.py r.pdf", "adds"), ("src/a.py new.py r.docx", "sorts", "explains")]
)
def test_tidying_up_at_no_cost_or_renaming_files_is_no_doubt(book, later):
    assert attempts(book, ("a.py old.py r.pdf run.log", "adds"), later) == []


def test_an_unchanged_upload_is_no_new_attempt_but_going_back_is(book):
    ids = [book.add(submission("a"), {"f": content}).id for content in (b"1", b"1", b"2", b"1")]
    assert ids == [1, 1, 2, 3]
    assert book.query("SELECT count(*) FROM contents") == [(2,)]


def test_handing_in_the_same_files_again_does_not_make_them_late(book):
    first = datetime.now(UTC)
    for time in (first, first + timedelta(days=3), None):
        assert book.add(submission("a", time=time), {}).submission.time == first
    corrected = first - timedelta(hours=2)
    assert book.add(submission("a", time=corrected), {}).submission.time == corrected


def test_someone_taken_out_of_a_team_does_not_keep_its_grade(book):
    hand_in(book, "a", "wrong", content=b"work")
    hand_in(book, "a", "right", content=b"work")
    assert scores(book) == {"a": 100, "right": 100, "wrong": None}


def test_the_members_of_a_group_take_its_place_and_its_marks(book):
    origin = Origin(number="77", prefix="Group A_77")
    hand_in(book, "77", content=b"work", origin=origin)
    decide(book, "77", [SetPoints(10, "essay")], by="ada", reason="why")
    book.add(submission("a", "b", origin=origin), {"a.py": b"work"})
    assert (scores(book), book.grade("b").final) == ({"a": 90, "b": 90}, True)


def test_a_partner_keeps_the_joint_grade_when_the_other_goes_on_alone(book):
    hand_in(book, "a", "b", outcome=result("adds"))
    hand_in(book, "a")
    assert scores(book) == {"a": 100, "b": 80}


def test_a_stored_result_is_reused_only_if_it_covers_the_parts_wanted(book):
    book.finish(book.add(submission("a"), {}), "k", result())
    twin = book.add(submission("b"), {})
    assert not book.reuse(twin, "k", ["code", "essay", "more"])
    assert book.reuse(twin, "k", ["code"])
    assert scores(book) == {"a": 100, "b": 100}


def test_a_result_that_is_out_of_date_does_not_count(book):
    attempt = hand_in(book, "a")
    assert not book.reuse(attempt, "another key", ["code"])
    assert book.grade("a").state == "ungraded"


def test_a_fault_leaves_no_score_and_is_tried_again(book):
    hand_in(book, "a")
    book.add(submission("a"), {"new": b""})
    for _ in range(3):
        book.fail(book.claim(), "engine down")
        assert (book.grade("a").score, book.grade("a").fault) == (None, "engine down")
        assert (book.claim(), len(list(book.pending())), book.retry_failed()) == (None, 1, 1)
    book.finish(book.claim(), "k", result("adds"))
    assert (book.grade("a").score, book.grade("a").fault) == (80, "")
    assert sum("engine down" in event.text for event in history(book, "a")) == 1


def test_the_policy_picks_the_last_attempt_or_the_best(book):
    best = hand_in(book, "a", content=b"1")
    last = hand_in(book, "a", content=b"2", outcome=result("sorts"))
    assert (book.grade("a").attempt, len(list(book.current_attempts()))) == (last.id, 1)
    change_rubric(book, policy={"keep": "best"})
    assert (book.grade("a").attempt, len(list(book.current_attempts()))) == (best.id, 2)
    assert book.grade("a", last.id).score == 40


def test_nobody_gets_the_grade_of_anothers_attempt(book):
    theirs, _ = hand_in(book, "a"), hand_in(book, "b")
    with pytest.raises(UserError):
        book.grade("b", theirs.id)


def test_each_attempt_is_claimed_once_across_threads_and_connections(book):
    with book.transaction():
        ids = [book.add(submission(f"s{n}"), {}).id for n in range(60)]
    assert (book.queue_length(), book.queue_length(ids[5])) == (60, 5)
    with Gradebook.open(book.folder) as other, ThreadPoolExecutor(4) as pool:
        claims = list(pool.map(lambda b: [a.id for a in iter(b.claim, None)], [book, other] * 2))
    assert sorted(number for claimed in claims for number in claimed) == ids
    assert all(claimed == sorted(claimed) for claimed in claims)


def test_a_killed_grader_loses_no_upload_and_leaves_no_lock_or_claim(tmp_path):
    script = """
import os, pathlib, sys
from tests.support.gradebooks import *
book = Gradebook.for_grading(pathlib.Path(sys.argv[1]), rubric())
book.add(submission("kept"), {"f": b"1"})
book.claim()
with book.transaction():
    book.add(submission("half"), {"f": os.urandom(5_000_000)})
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    with Gradebook.for_grading(tmp_path, rubric()) as book:
        assert list(scores(book)) == ["kept"]
        assert book.files(book.claim()) == {"f": b"1"}


def test_a_full_disk_is_named_and_loses_nothing(book):
    hand_in(book, "a")
    book.query("PRAGMA max_page_count = 1")
    with pytest.raises(GraderFault, match="disk is full"):
        book.add(submission("b"), {"big": bytes(2**20)})
    assert scores(book) == {"a": 100}


def test_the_servers_own_rows_commit_with_the_upload_or_not_at_all(book):
    book.query("CREATE TABLE hooks (id PRIMARY KEY, attempt)")

    def upload(student):
        with book.transaction() as db:
            attempt = book.add(submission(student), {})
            db.execute("INSERT INTO hooks VALUES ('same', ?)", (attempt.id,))

    upload("a")
    with pytest.raises(sqlite3.IntegrityError):
        upload("b")
    assert list(scores(book)) == ["a"]


def test_reading_a_class_takes_a_few_queries_however_many_students(book):
    with book.transaction() as db:
        for n in range(90):
            hand_in(book, f"s{n}")
    statements = []
    db.set_trace_callback(statements.append)
    assert len(list(book.grades())) == 90
    assert len(statements) < 20


def test_a_backup_opens_as_a_gradebook(book, tmp_path):
    hand_in(book, "a")
    book.backup(tmp_path / "gradebook.sqlite")
    with Gradebook.open(tmp_path) as restored:
        assert scores(restored) == {"a": 100}


def test_a_student_is_found_by_id_or_by_a_name_that_fits_one(book):
    names = "Zoé Martin", "Léa Martin", "Léa Martin-Roy", "Li Wu", "Li Wu"
    book.enrol(Author(str(n), name) for n, name in enumerate(names))
    assert [book.find(text).id for text in ("3", "zoe", "MARTIN, Léa")] == ["3", "0", "1"]
    for text, complaint in (("Li Wu", "fits 2"), ("martin", "fits 3"), ("", "no student")):
        with pytest.raises(UserError, match=complaint):
            book.find(text)


def test_the_same_files_under_a_corrected_team_are_not_late_either(book):
    first = datetime.now(UTC)
    book.add(submission("a", time=first), {})
    again = book.add(submission("b", "a", time=first + timedelta(days=3)), {})
    assert (again.students, again.submission.time) == (["b", "a"], first)
