"""Staff's files, and a bonus for the class, through later runs."""

from contextlib import closing

import pytest

from tests.support.packaging import write_folder
from tests.support.servers import RIGHT, WRONG
from tests.support.terms import Term

OTHER = {"sums.py": WRONG["sums.py"] + b"# again\n"}
"""Like WRONG, it scores 60. RIGHT scores 120."""


@pytest.fixture
def term(lab, tmp_path):
    write_folder(tmp_path / "in/ann", WRONG | {"notes.md": b"My report"})
    write_folder(tmp_path / "in/bob", WRONG)
    (tmp_path / "groups.csv").write_text("team,student\nA,ann\nA,al\nC,cy\nC,cal\n")
    with closing(Term(tmp_path, *lab)) as opened:
        opened.run("grade", tmp_path / "in", "--groups", tmp_path / "groups.csv")
        yield opened


def regraded(term, *students):
    term.run("grade", term.folder / "in")
    return [term.grades()[student].score for student in students]


@pytest.mark.parametrize("path", ["fix", "fix/sums.py", "other/mended.py"])
def test_staffs_files_stand_in_until_something_new_is_handed_in(term, path):
    write_folder(term.folder, dict.fromkeys(["fix/sums.py", "other/mended.py"], RIGHT["sums.py"]))
    said = term.run("adjust", "ann", "--replace", term.folder / path, "--reason", "appeal")
    assert "notes.md" in said and term.grades()["ann"].score is None
    assert (
        regraded(term, "ann", "al", "bob") == regraded(term, "ann", "al", "bob") == [120, 120, 60]
    )
    assert term.files_of(term.grades()["al"])["notes.md"] == b"My report"
    assert "Staff’s files put in place of the hand-in" in term.run("show", "al")
    write_folder(term.folder / "in/ann", OTHER)
    assert regraded(term, "ann", "al") == [60, 60]


@pytest.mark.parametrize(
    ("answer", "score"),
    [(("--close", "scoring.replacement-outdated"), 60), (("--use-attempt", "1"), 120)],
)
def test_a_new_hand_in_does_not_take_back_an_appeal_unseen(term, answer, score):
    def is_asked(student):
        return "scoring.replacement-outdated" in {d.kind for d in term.grades()[student].doubts}

    fix = write_folder(term.folder / "fix", RIGHT)
    term.run("adjust", "ann", "--replace", fix, "--reason", "appeal")
    assert regraded(term, "ann") == [120] and not is_asked("ann")
    write_folder(term.folder / "in/ann", OTHER)
    assert regraded(term, "ann") == [60]
    term.run("adjust", "--close", "all")
    assert is_asked("ann") and is_asked("al") and not is_asked("bob")
    term.run("adjust", "ann", *answer)
    assert regraded(term, "ann", "al") == [score, score]
    assert not is_asked("ann") and not is_asked("al")


def test_a_replacement_outlives_forgetting_a_partner_and_can_be_undone(term):
    fix = write_folder(term.folder / "fix", RIGHT)
    term.run("adjust", "ann", "--replace", fix, "--reason", "appeal")
    term.run("forget", "al")
    assert term.files_of(term.grades()["ann"])["sums.py"] == RIGHT["sums.py"]
    term.run("adjust", "ann", "--undo")
    assert term.files_of(term.grades()["ann"])["sums.py"] == WRONG["sums.py"]


def test_work_that_came_by_mail_is_graded_for_the_team(term):
    fix = write_folder(term.folder / "fix", RIGHT)
    term.run("adjust", "cy", "--replace", fix, "--reason", "by mail")
    assert regraded(term, "cy", "cal") == [120, 120]


def test_files_that_cannot_be_read_or_have_no_reason_change_nothing(term):
    before = term.grades()
    write_folder(term.folder, {"broken.zip": b"PK\x03\x04", **RIGHT})
    broken = "--replace", term.folder / "broken.zip", "--reason", "appeal"
    assert "damaged" in term.run("adjust", "cy", *broken, status=[2])
    assert "reason" in term.run("adjust", "cy", "--replace", term.folder / "sums.py", status=[2])
    assert term.grades() == before


def test_a_class_bonus_follows_later_work_and_later_students_until_it_is_withdrawn(term):
    term.run("adjust", "--add", "2,5", "--reason", "unclear question")
    for student in ("bob", "cy", "dee"):
        write_folder(term.folder / "in" / student, OTHER)
    assert regraded(term, "ann", "bob", "cal", "dee") == [62.5] * 4
    assert {d.kind for g in term.grades().values() for d in g.doubts} == {"scoring.time-unknown"}
    term.run("adjust", "--undo")
    write_folder(term.folder / "in/eve", OTHER)
    assert regraded(term, "ann", "dee", "eve") == [60] * 3
