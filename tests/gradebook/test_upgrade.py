"""What a released version stored opens whole, and what was final stays final."""

import json
import shutil
import sqlite3
import stat
import typing
from contextlib import closing

import pytest
from click.testing import CliRunner
from filelock import FileLock

from grader.cli import main
from grader.errors import UserError
from grader.gradebook import Gradebook, history, migrations
from grader.gradebook.migrations import all_tables
from grader.marking import regrades
from grader.messages import engine_messages
from grader.results import Exhibit, Review, msg
from grader.scoring import Action
from grader.scoring.reviews import review_key
from tests.support.gradebooks import rubric
from tests.support.servers import serving
from tests.support.stored import FORMAT_3, restore, write_class_assignment
from tests.support.whole_courses import totals


def run(*words):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def grades_in(folder):
    """In the words of grades.json."""
    with Gradebook.open(folder) as book:
        return {
            grade.student.id: {
                "name": grade.student.name,
                "score": grade.score,
                "final": grade.final,
                "reviews": [review.key for review in grade.reviews],
                "comment": grade.comment or getattr(grade.earlier_comment, "text", ""),
                "partners": [partner.id for partner in grade.partners],
                "late_days": grade.late_days,
                "released": grade.released,
                "attempts": len(book.attempts_of(grade.student.id)),
                "events": len(history(book, grade.student.id)),
            }
            for grade in book.grades()
        }


def shape_of(path):
    """Each table's columns, references and indexes."""
    with closing(sqlite3.connect(path)) as db:

        def ask(pragma, name):
            return db.execute(f"PRAGMA {pragma}({name})").fetchall()

        return {
            table: (
                [row[1:] for row in ask("table_info", table)],
                sorted(row[2:] for row in ask("foreign_key_list", table)),
                sorted(
                    (row[2], [column[2] for column in ask("index_info", row[1])])
                    for row in ask("index_list", table)
                ),
            )
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        }


def dump_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], sorted(db.iterdump())


@pytest.mark.parametrize("name", ["class", "synced"])
def test_every_grade_is_as_the_release_left_it(name, tmp_path):
    before = restore(name, tmp_path)
    assert grades_in(tmp_path) == before
    run("adjust", tmp_path)
    for student in before:
        assert "History" in run("show", tmp_path, student)


@pytest.mark.parametrize("name", ["class", "synced"])
def test_an_upgraded_gradebook_has_the_tables_of_a_new_one(name, tmp_path):
    restore(name, tmp_path / "old")
    with Gradebook.open(tmp_path / "old") as old, Gradebook.for_grading(tmp_path, rubric()) as new:
        assert shape_of(old.path) == shape_of(new.path)
        assert old.stored_format() == new.stored_format() == migrations.FORMAT


def test_a_private_backup_is_made_first(tmp_path):
    restore("class", tmp_path)
    before = dump_of(tmp_path / "gradebook.sqlite")
    with Gradebook.open(tmp_path):
        assert dump_of(tmp_path / "gradebook-format-3.sqlite") == before
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("grade*")} == {0o600}


def test_a_step_that_fails_changes_nothing_and_is_run_again(tmp_path, monkeypatch):
    def failing(db):
        db.execute("DELETE FROM decisions")
        raise KeyboardInterrupt

    grades = restore("class", tmp_path)
    before = dump_of(tmp_path / "gradebook.sqlite")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(all_tables, "migrate", failing)
        Gradebook.open(tmp_path)
    assert dump_of(tmp_path / "gradebook.sqlite") == before
    assert grades_in(tmp_path) == grades


def test_nothing_is_upgraded_under_a_grader_that_is_still_running(tmp_path):
    restore("class", tmp_path)
    with FileLock(tmp_path / ".grading.lock"), pytest.raises(UserError, match="Another grader"):
        Gradebook.open(tmp_path)
    assert dump_of(tmp_path / "gradebook.sqlite")[0] == 3


def test_grading_the_same_download_again_moves_no_grade(tmp_path):
    out, stored = tmp_path / "out", FORMAT_3 / "class"
    before = restore("class", out)
    shutil.copy(stored / "grades.xlsx", out)
    write_class_assignment(tmp_path / "sums")
    options = "--out", out, "--sandbox", "none", "--jobs", 1
    run("grade", tmp_path / "sums", stored / "download.zip", *options)
    after = grades_in(out)
    for grade in (*before.values(), *after.values()):
        del grade["events"]
    assert after == before


def test_links_that_students_were_given_still_open(tmp_path):
    restore("class", tmp_path / "out")
    links = json.loads((FORMAT_3 / "class" / "links.json").read_bytes())
    with serving(tmp_path, assignment=write_class_assignment(tmp_path / "sums")) as server:
        assert [server.client.get(link).status_code for link in links.values()] == [200, 200]


def test_stored_records_keep_their_tags():
    tags = {kind.__struct_config__.tag for kind in typing.get_args(Action | Exhibit)}
    decisions = "SetPoints ClearPoints AddPoints Comment Close Extend Release Choose"
    assert tags >= {*decisions.split(), "Note", "Quote", "Steps", "Surface", "Curve", "Picture"}


def test_a_closed_review_keeps_its_key():
    outdated = Review(msg("scoring.part-outdated", part="signs"), ("signs",))
    assert review_key(outdated) == "scoring.part-outdated:7029d58b"


def test_every_message_that_a_stored_result_can_hold_still_has_words():
    assert set((FORMAT_3 / "message-ids.txt").read_text().split()) <= set(engine_messages())


def test_an_old_sqlite_is_named_by_commands_and_by_doctor(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr("grader.cli.doctor.try_backend", lambda *_: "it starts")
    for words, status in ((["adjust", str(tmp_path)], 2), (["doctor"], 1)):
        done = CliRunner().invoke(main, words)
        assert (done.exit_code, "SQLite 3.31.1" in done.output) == (status, True)


def test_a_released_folder_joins_a_course_and_takes_staff_and_requests(tmp_path):
    restore("class", tmp_path / "out")
    stored = json.loads((FORMAT_3 / "class/grades.json").read_text("utf-8"))
    course = tmp_path / "course.toml"
    course.write_text(
        'title = "A"\n[labs.old]\nout = "out"\n[[staff]]\nname = "Ada"\n'
        '[policy]\nrelease = "at-once"\nregrade_days = 3650\n'
    )
    run("staff", "share", course)
    assert grades_in(tmp_path / "out") == stored
    with Gradebook.open(tmp_path / "out") as book:
        grade = next(grade for grade in book.grades() if grade.final and grade.attempt)
        regrades.ask(book, grade.student.id, grade.attempt, "total:", "Why?")
    assert totals(course)[grade.student.id] == round(100 * grade.score / grade.max_score, 2)
    assert "requests waiting: 1" in run("staff", "list", course)
