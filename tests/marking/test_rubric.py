import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import marking
from grader.cli import main
from grader.errors import UserError
from grader.gradebook import history, outgoing, record_sent
from grader.marking import Conflict, add_item, change_item, decide, replace_files, undo, undo_last
from grader.scoring import (
    ClearCheck,
    CommentAt,
    Decision,
    FilePlace,
    GiveItem,
    Item,
    MarkCheck,
    SetPoints,
    TakeItem,
    public_view,
    score,
)
from tests.support.gradebooks import change_rubric, hand_in, result, rubric, scores, submission


def kinds(book, student):
    return [review.kind for review in book.grade(student).reviews]


def test_a_check_is_overruled_for_the_team_with_no_reason_and_can_be_undone(book):
    hand_in(book, "a", "b", outcome=result("sorts"))
    decide(book, "a", [MarkCheck("sorts", 0.5)], by="Ada")
    grade = book.grade("b")
    assert (grade.score, grade.auto_score, grade.parts["code"].auto_score) == (70, 40, 20)
    assert (grade.checks["sorts"].score, grade.checks["sorts"].overruled) == (30, True)
    decide(book, "b", [ClearCheck("sorts")], by="Ada", team=False)
    assert scores(book) == {"a": 70, "b": 40}
    undo(book, "b", by="Ada")
    assert scores(book) == {"a": 70, "b": 70}


def test_the_command_overrules_a_check_and_the_results_file_gives_the_mark_that_counts(book):
    hand_in(book, "a", outcome=result("sorts"))

    def adjust(*options):
        return CliRunner().invoke(main, ["adjust", str(book.folder), "a", "--check", *options])

    assert adjust("sorts", "--points", "45").exit_code == 0
    stored = json.loads((book.folder / "results/a.json").read_text())
    [check] = (check for check in stored["checks"] if check["id"] == "sorts")
    assert (stored["score"], check["score"], check["by_staff"]) == (85, 45, True)
    assert "from 0 to 60" in adjust("sorts", "--points", "61").output
    assert "nearest are sorts" in adjust("sort", "--points", "1").output
    assert "goes with --points" in adjust("sorts").output
    assert adjust("sorts", "--clear").exit_code == 0 and scores(book) == {"a": 40}


def test_marking_each_check_of_a_suggested_part_confirms_it(book):
    change_rubric(book, essay="suggested")
    hand_in(book, "a")
    decide(book, "a", [MarkCheck("sorts", 0.0)], by="Ada")
    assert book.grade("a").to_mark == ("essay",)
    decide(book, "a", [MarkCheck("explains", 0.5)], by="Ada")
    assert (book.grade("a").score, book.grade("a").final) == (30, True)


def test_a_mark_holds_on_a_later_attempt_behind_a_doubt_but_a_confirmation_lapses(book):
    change_rubric(book, essay="suggested")
    hand_in(book, "a", outcome=result("sorts", "explains"))
    decide(book, "a", [MarkCheck("sorts", 0.5), MarkCheck("explains", 0.0)], by="Ada")
    hand_in(book, "a", content=b"better")
    grade = book.grade("a")
    assert (grade.score, grade.to_mark) == (70, ("essay",))
    assert [(d.kind, d.parts) for d in grade.doubts] == [("scoring.part-outdated", ("code",))]
    decide(book, "a", list(marking.clearing(grade, ["code"])), by="Ada")
    assert (book.grade("a").score, book.grade("a").doubts) == (100, ())


def test_an_item_on_earlier_files_and_a_mark_from_before_the_team_raise_doubts(book):
    item = add_item(book, "essay", "-5", "Too short.", by="Ada")
    hand_in(book, "a")
    decide(book, "a", [GiveItem(item.number)], by="Ada")
    hand_in(book, "a", content=b"longer")
    assert (book.grade("a").score, kinds(book, "a")) == (95, ["scoring.part-outdated"])

    hand_in(book, "b", content=b"joint")
    decide(book, "b", [MarkCheck("sorts", 0.0)], by="Ada")
    hand_in(book, "b", "c", content=b"joint")
    assert (book.grade("c").score, kinds(book, "c")) == (100, ["scoring.partner-marked"])


def test_changing_an_item_changes_all_who_have_it_and_a_sent_grade_waits_to_be_accepted(book):
    item = add_item(book, "essay", "−2", "No axis labels.", by="Ada")
    assert add_item(book, "essay", "-2", " No axis labels. ", by="Bob") == item
    for student in "abc":
        hand_in(book, student)
    for student in "ab":
        decide(book, student, [GiveItem(item.number), GiveItem(item.number)], by="Ada")
    record_sent(book, "lms", [book.grade("a")])
    before = {grade.student.id: grade.version for grade in book.grades()}

    change_item(book, item.number, 0, "-5", "No axis labels.", by="Bob")
    assert scores(book) == {"a": 95, "b": 95, "c": 100}
    assert [g.version != before[g.student.id] for g in book.grades()] == [True, True, False]
    assert [o.status for o in outgoing(book, "lms")] == ["changed", "new", "new"]
    assert history(book, "b", "fr")[-1].text == "Critère modifié pour tous : No axis labels. (−5)"
    with pytest.raises(Conflict, match="Bob has just changed"):
        change_item(book, item.number, 0, "-1", "No axis labels.", by="Ada")

    decide(book, "b", [TakeItem(item.number)], by="Ada")
    change_rubric(book, scale=20)
    assert scores(book) == {"a": 19, "b": 20, "c": 20}


def test_items_mark_a_manual_part_from_full_marks_and_points_for_it_need_no_reason(book):
    change_rubric(book, essay="manual")
    hand_in(book, "a")
    decide(book, "a", [GiveItem(add_item(book, "essay", "-3", "Vague.", by="A").number)], by="A")
    assert (book.grade("a").score, kinds(book, "a")) == (97, ["scoring.unconfirmed"])
    decide(book, "a", [SetPoints(10, "essay")], by="Ada")
    assert (book.grade("a").score, book.grade("a").final) == (90, True)


@pytest.mark.parametrize(("points", "text"), [("-21", "x"), ("two", "x"), ("-1", " ")])
def test_an_impossible_item_is_refused(book, points, text):
    with pytest.raises(UserError):
        add_item(book, "essay", points, text, by="Ada")
    assert not book.items()


def test_a_placed_comment_stays_with_its_attempt_and_out_of_a_public_view(book):
    first, place = hand_in(book, "a", "b"), FilePlace("a.py", line=3, excerpt="x = 1")
    decide(book, "a", [CommentAt("Why 1?\r\n", place)], by="Ada")
    assert [(c.text, c.place) for c in book.grade("b").placed_comments] == [("Why 1?", place)]
    assert not public_view(book.rubric, book.grade("b")).placed_comments
    with pytest.raises(UserError):
        decide(book, "a", [CommentAt("Here", FilePlace("r.pdf", page=1, x=1.5, y=0))], by="Ada")
    hand_in(book, "a", "b", content=b"other")
    assert not book.grade("a").placed_comments and book.grade("a", first.id).placed_comments


def test_a_report_in_another_format_takes_the_place_of_the_students(book):
    book.read_in(submission("a"), dict.fromkeys(("a.py", "rapport.md", "README.md"), b"x"))
    kept = replace_files(book, "a", {"Rapport.pdf": b"%PDF-1.4"}, by="Ada", reason="appeal")
    assert sorted(kept) == ["README.md", "a.py"]


def test_a_marker_undoes_their_own_last_step_and_not_a_colleagues(book):
    hand_in(book, "a", "b")
    hand_in(book, "c")
    decide(book, "c", [MarkCheck("explains", 0.0)], by="Ada")
    moment = history(book, "c")[0].at
    for student in "ac":
        decide(book, student, [MarkCheck("sorts", 0.0)], by="Ada", moment=moment)
    decide(book, "a", [MarkCheck("adds", 0.0)], by="Bob")
    undo_last(book, set("abc"), by="Ada")
    assert scores(book) == {"a": 80, "b": 80, "c": 80}
    undo_last(book, set("abc"), by="Ada")
    with pytest.raises(UserError, match="no decision left"):
        undo_last(book, set("abc"), by="Ada")


ACTIONS = st.one_of(
    st.builds(MarkCheck, st.sampled_from(["adds", "sorts", "explains"]), st.floats(0, 1)),
    st.builds(ClearCheck, st.sampled_from(["adds", "sorts"])),
    st.builds(GiveItem, st.integers(1, 2)),
    st.builds(TakeItem, st.integers(1, 2)),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(ACTIONS, max_size=8))
def test_a_part_is_its_checks_and_items_within_its_bounds(actions):
    items = {1: Item(1, "code", "a", -50, 80), 2: Item(2, "essay", "b", 5, 20)}
    grade = score(rubric(), result("adds"), decisions=[*map(Decision, actions)], items=items)
    assert grade.auto_score == 80
    for name, part in grade.parts.items():
        points = sum(check.score for check in grade.checks.values() if check.part == name)
        points += sum(item.points for item in grade.items if item.part == name)
        assert part.score == pytest.approx(min(part.max_score, max(0, points)), abs=1e-5)
