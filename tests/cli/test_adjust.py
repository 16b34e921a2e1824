"""`grader adjust`, with `show` and `forget`, beside a grader that holds the folder."""

import shlex

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import note_renamed, outgoing, record_sent
from grader.results import Author, Choice, Review, msg
from tests.support.gradebooks import book, change_rubric, hand_in, result, scores

__all__ = ["book"]


@pytest.fixture
def grader(book):
    files = ("old/net.py", "new/net.py", "new/main.py")
    doubted = result("adds", reviews=[Review(msg("tie"))], files=files, graded_files=files[:1])
    hand_in(book, Author("1", "Ada Lovelace"), Author("2", "Alan Turing"), outcome=doubted)
    hand_in(book, Author("3", "Grace \x1b[2J Hopper"))

    def run(line, status=0):
        command, *rest = shlex.split(line)
        outcome = CliRunner().invoke(main, [command, str(book.folder), *rest], color=True)
        assert outcome.exit_code == status, outcome.output or outcome.exception
        return outcome.output

    return run


def test_points_reach_the_team_the_files_and_the_history(book, grader):
    said = grader("adjust lovelace --part essay --points 12,5 --reason 'Read by hand' --by Bob")
    assert "Alan Turing [2]: 72.5 / 100 (was 80 / 100), 1 review(s) open" in said
    assert "72.5" in (book.folder / "grades.csv").read_text("utf-8")
    shown = grader("show 2")
    assert "[1] essay set to 12.5 of 20 (reason: Read by hand), by Bob" in shown
    assert "Files graded: old/net.py" in shown and "failed  0 / 20" in shown
    grader("adjust 2 --undo")
    assert scores(book) == {"1": 80, "2": 80, "3": 100}


def test_a_total_for_missing_work_shows_no_earlier_score(book, grader):
    book.enrol([Author("4")])
    grader("adjust 4 --points 0 --reason 'Nothing handed in'")
    grader("adjust 3 --points 0 --reason Copied")
    assert "Before adjustments" not in grader("show 4")
    assert "Before adjustments: 100" in grader("show 3")


def test_a_whole_class_is_confirmed_closed_and_released(book, grader):
    change_rubric(book, essay="suggested")
    assert "To mark:\n  Essay, --confirm essay (3): Ada Lovelace [1], Alan" in grader("adjust")
    assert "confirmed for “Essay” (3): Ada Lovelace [1]" in grader("adjust --confirm essay")
    assert "No review is open" in grader("adjust --close tie --release")
    assert "Doubts closed: none." in grader("adjust --close all")
    assert all(grade.final and grade.released for grade in book.grades())


@pytest.mark.parametrize("option", ["--confirm all", "1 --close all", "--release"])
def test_no_grade_is_passed_while_typed_marks_cannot_be_read(book, grader, option):
    change_rubric(book, essay="suggested")
    grader("adjust")
    before = list(book.grades())
    (book.folder / "grades.xlsx").write_bytes(b"damaged")
    assert "grades.xlsx" in grader(f"adjust {option}", status=2)
    assert list(book.grades()) == before


def test_a_doubt_is_told_in_words_and_its_id_only_as_what_to_type(book, grader):
    tie = Review(msg("loading.tie", name="Net", file="a.py", others=["b.py"]))
    hand_in(book, Author("4", "Emmy Noether"), outcome=result(reviews=[tie]))
    question = "Was the right file graded?"
    listing = f"  {question} (--close loading.tie)\n    Emmy Noether [4]: Nothing says which Net"
    assert listing in grader("adjust")
    shown = grader("show 4")
    assert f"{question} Nothing says" in shown and "100; --close loading.tie)" in shown
    after = grader("adjust --close loading.tie"), grader("show 4"), grader("adjust 4 --undo")
    assert all(question in said and "Emmy Noether [4]" in said for said in after)
    assert not any("loading." in said for said in after)
    assert "Emmy Noether [4] has no such decision" in grader("adjust 4 --undo", status=2)


def test_files_and_names_are_kept_for_the_next_grading(book, grader):
    assert "--only 1" in grader("adjust 1 --use-file main.py")
    grader("adjust 2 --map Net.fit=apprendre")
    assert book.claim().choice == Choice(("new/main.py",), {"Net.fit": "apprendre"})


def test_an_extension_to_a_day_lasts_until_its_end_in_the_courses_zone(book, grader):
    change_rubric(book, lateness={"due": "2027-03-01T12:00:00", "timezone": "Europe/Paris"})
    grader("adjust 3 --extend 2027-03-15")
    assert book.grade("3").due.isoformat() == "2027-03-15T23:59:59+01:00"
    assert "before the class's due date" in grader("adjust 3 --extend 2026-03-15", status=2)


def test_a_renamed_folder_is_held_until_its_marks_are_brought_over(book, grader):
    for student in ("twin", "ada"):
        hand_in(book, student, content=b"work")
    grader("adjust ada --add -10 --reason 'Copied figure'")
    hand_in(book, "ada-l", content=b"work")
    note_renamed(book, {"twin", "ada", "ada-l"}, {"ada-l"})
    assert book.grade("ada-l").final
    note_renamed(book, {"twin", "ada-l"}, {"ada-l"})
    assert book.grade("twin").final and not book.grade("ada-l").final
    assert "the grade of ada, who has left" in grader("show ada-l")
    assert "ada-l: 90 / 100 (was 100 / 100)\n" in grader("adjust ada-l --was ada")
    assert "ada" not in scores(book) and not (book.folder / "feedback/ada.html").exists()


def test_a_changed_grade_may_go_once_accepted(book, grader):
    record_sent(book, "moodle", [book.grade("3")])
    grader("adjust 3 --add -2 --reason 'Copied figure' --accept-changes")
    assert next(outgoing(book, "moodle", ["3"])).status == "accepted"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("adjust --points 3 --reason x", "for one student"),
        ("adjust --points 0 --reason x", "for one student"),
        ("adjust 1", "Say what to change"),
        ("adjust 1 --points 3", "need a reason"),
        ("adjust 1 --points many --reason x", "not a number"),
        ("adjust 1 --points 12/15 --reason x", "out of 100"),
        ("adjust 1 --use-attempt 2", "1 attempt"),
        ("adjust 1 --part essay --reason x", "goes with --points"),
        ("adjust 1 --points 3 --reason x --close typo", "no open review of the kind 'typo'"),
        ("adjust 1 --use-file net.py", "not one file"),
        ("adjust 1 --map Net", "NAME=THEIRS"),
        ("adjust 1 --extend 2027-03-15", "no due date"),
        ("adjust 1 --extend 03/04/2027", "2027-03-15"),
        ("adjust 1 --undo 5", "no such decision"),
        ("adjust 1 --clear", "nothing to clear"),
        ("adjust 1 --was 2", "an author of"),
        ("adjust 1 --was 1", "an author of"),
        ("adjust 1 --was 3", "the same files"),
        ("show nobody", "no student 'nobody'"),
        ("show 1 --attempt 2", "1 attempt"),
        ("forget ada", "whole name"),
    ],
)
def test_a_wrong_call_says_why_and_changes_nothing(book, grader, line, complaint):
    assert complaint in grader(line, status=2)
    assert scores(book) == {"1": 80, "2": 80, "3": 100}


def test_a_name_cannot_drive_the_terminal(grader):
    assert "\x1b" not in grader("show 3") + grader("adjust 3 --comment Bravo")


def test_forgetting_names_who_keeps_the_joint_work(book, grader):
    assert "stay with Alan Turing [2]" in grader("forget 'ada lovelace'")
    assert scores(book) == {"2": 80, "3": 100}
