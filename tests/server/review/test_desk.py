import json
from datetime import UTC, datetime

import lxml.html
import pytest

from grader.assignment import load_assignment
from grader.feedback import student_page
from grader.judge.suite import load_suite
from grader.marking import add_item, decide
from grader.messages import Wording, engine_messages
from grader.outputs.table import as_json
from grader.pipeline.catalogue import rubric_of
from grader.results import Author, Repair, Review, Slip, msg
from grader.scoring import (
    AddPoints,
    Comment,
    CommentAt,
    FilePlace,
    GiveItem,
    Item,
    MarkCheck,
    SetPoints,
)
from grader.scoring.reviews import review_key
from grader.scoring.topics import TOPIC_OF, TOPICS
from grader.server.review.rows import ROW_KEYS, item_keys, written_checks
from tests.support.desks import desk, fields, send
from tests.support.gradebooks import book, change_rubric, hand_in, result, scores, submission  # noqa: F401
from tests.support.lms_files import classroom, moodle_worksheet
from tests.support.written_work import desk_app


@pytest.fixture
def marker(book):  # noqa: F811
    change_rubric(book, essay="suggested")
    with desk_app(book) as sign_in:
        sign_in.book = book
        yield sign_in


def panel(client, student):
    return lxml.html.fromstring(desk(client, student).text).get_element_by_id("panel")


def test_every_doubt_that_has_a_question_exists_and_every_question_has_words():
    assert set(TOPIC_OF) <= set(engine_messages())
    assert {f"review.question.{topic}" for topic in TOPICS} <= set(engine_messages())


def test_two_markers_mark_other_checks_of_one_student_but_accept_only_what_they_saw(marker):
    hand_in(marker.book, "a")
    ada, bob = marker("Ada"), marker("Bob")
    hers, his = desk(ada, "a"), desk(bob, "a")
    assert send(ada, hers, {"mark": "half:sorts"}).is_redirect
    assert send(bob, his, {"mark": "none:adds"}).is_redirect
    assert send(bob, his, {"mark": "none:sorts"}).status_code == 409
    refused = send(ada, hers, {"do": "accept"})
    assert refused.status_code == 409 and "It adds: marked 0%" in refused.text
    assert send(ada, refused, {"do": "accept"}).is_redirect
    assert (marker.book.grade("a").score, marker.book.grade("a").final) == (50, True)


@pytest.mark.parametrize(
    "pressed", [{"mark": "none:adds"}, {"do": "add-item", "item-text": "Vague."}]
)
def test_a_mark_for_the_work_that_was_shown_is_not_given_to_a_newer_attempt(marker, pressed):
    hand_in(marker.book, "a")
    page = desk(ada := marker(), "a")
    hand_in(marker.book, "a", content=b"newer")
    assert send(ada, page, pressed).status_code == 409
    assert not marker.book.decisions(["a"])


def test_an_item_is_made_at_one_desk_reused_at_the_next_and_changed_for_both(marker):
    stored, ada = marker.book, marker()
    for student in "ab":
        hand_in(stored, student)
    new = {"do": "add-item", "item-part": "essay", "item-points": "-2", "item-text": "<b>Vague"}
    send(ada, desk(ada, "a"), new)
    assert panel(ada, "b").xpath(".//button[@data-digit='1']/@aria-label") == ["<b>Vague"]
    send(ada, desk(ada, "b"), {"give": "1"})
    page = ada.get("/review/items")
    assert send(ada, page, {"points": "-6"}, "editor").is_redirect
    assert send(ada, page, {"points": "-1"}, "editor").status_code == 409
    assert scores(stored) == {"a": 94, "b": 94}
    change = {"item": "1", "revision": "1", "points": "-1", "text": "Vague"}
    assert "another course" in marker("Other", course=7).submit("/review/items", **change).text


def test_changes_of_an_item_are_undone_in_turn_with_the_marks(marker):
    stored, ada = marker.book, marker()
    hand_in(stored, "a")
    item = add_item(stored, "essay", "-2", "Vague", by="Bob")
    decide(stored, "a", [GiveItem(item.number)], by="Ada")
    for points in ("-6", "-9"):
        send(ada, ada.get("/review/items"), {"points": points}, "editor")
    decide(stored, "a", [MarkCheck("sorts", 0.0)], by="Ada")
    seen = [scores(stored)["a"]]
    for _ in range(4):
        page = desk(ada, "a")
        link = lxml.html.fromstring(page.text).get_element_by_id("undo-step")
        assert send(ada, page, {"step": link.get("value")}, "undo").is_redirect
        seen.append(scores(stored)["a"])
    assert seen == [31, 91, 94, 98, 100]


def test_an_item_keeps_its_key_when_another_is_no_longer_offered():
    items = {n: Item(n, "essay", retired=n == 2) for n in range(1, 12)}
    assert item_keys(items) == {1: "1", 10: "2", **{n: str(n) for n in range(3, 10)}}


@pytest.mark.parametrize(("verdict", "row"), [("full", 60), ("half", 30), ("none", 0)])
def test_a_mended_check_shows_the_points_that_count_wherever_it_is_read(marker, verdict, row):
    slip = Slip("a.py", 3, "typing", "name", (), (), {"sorts": 0.0})
    repair = Repair(("adds", "sorts"), (slip,), {"sorts": 1.0})
    stored, ada = marker.book, marker()
    hand_in(stored, "a", outcome=result("sorts", repair=repair))
    shown = panel(ada, "a")
    assert "once mended 60/60" in " ".join(
        shown.get_element_by_id("row:sorts").text_content().split()
    )
    assert (shown.find_class("charged")[0][1].text, stored.grade("a").score) == ("−8", 92)

    send(ada, desk(ada, "a"), {"mark": f"{verdict}:sorts"})
    grade = stored.grade("a")
    assert grade.score == 32 + row
    assert f"{row}/60" in panel(ada, "a").get_element_by_id("row:sorts").text_content()
    page = lxml.html.fromstring(student_page(stored.rubric, grade))
    assert f"{row} / 60" in page.get_element_by_id("check-sorts").text_content()
    assert page.xpath("//*[@id='part-code']//dd//text()") == [str(20 + row), "−8"]
    told = json.loads(as_json(stored.rubric, grade, Wording("en")))
    assert (told["checks"][1]["score"], told["checks"][1]["mended"]) == (row, row == 60)
    assert told["parts"]["code"] == {"score": 12 + row, "max_score": 80, "charged": 8}


def test_a_comment_is_stored_with_its_place(marker):
    hand_in(marker.book, "a")
    ada, typed = marker(), {"do": "comment-at", "place-text": "Why?"}
    assert send(ada, desk(ada, "a"), typed | {"place": "{"}).status_code == 422
    send(ada, desk(ada, "a"), typed | {"place": json.dumps({"file": "a.py", "line": 1})})
    [shown] = json.loads(panel(ada, "a").get("data-comments"))
    assert (shown["text"], shown["place"]) == ("Why?", {"file": "a.py", "line": 1})


def test_a_doubt_is_a_question_in_plain_words_under_the_key_that_it_had(marker):
    changes = ["Net.forward → ᵀ", "Layer → Dense", "Net.fit(x, y)"]
    doubt = Review(msg("loading.other-interface", changes=changes))
    hand_in(marker.book, "a", outcome=result(reviews=[doubt]))
    shown = panel(marker(language="fr"), "a")
    [asked] = shown.find_class("doubt")
    assert "Net.forward a ses lignes et ses colonnes échangées" in asked.text_content()
    assert "→ ᵀ" not in shown.text_content() and "Indiquer ses noms" in asked.text_content()
    assert "Tentative 1 reçue" in shown.text_content()
    assert asked.xpath(".//*[@name='keep']/@value") == [review_key(doubt)]


def test_accepting_leaves_open_a_doubt_that_may_be_why_a_part_has_no_points(marker):
    doubt = Review(msg("loading.not-found", names=["add"]))
    hand_in(marker.book, "a", outcome=result("adds", "sorts", reviews=[doubt]))
    hand_in(marker.book, "b")
    ada = marker()
    stayed = send(ada, desk(ada, "a"), {"do": "accept"}).headers["location"]
    assert stayed.endswith("id=a") and "accepting does not settle" in ada.get(stayed).text
    assert [review.kind for review in marker.book.grade("a").reviews] == ["loading.not-found"]

    send(ada, desk(ada, "a"), {"ask": review_key(doubt)})
    assert "Please hand it in again" in panel(ada, "a").text_content()
    assert send(ada, desk(ada, "b"), {"do": "accept"}).headers["location"] == "/review"
    assert not marker.book.grade("a").final
    send(ada, desk(ada, "a"), {"keep": review_key(doubt)})
    assert marker.book.grade("a").final


def test_the_marks_of_an_earlier_attempt_can_be_dropped_from_their_doubt(marker):
    hand_in(marker.book, "a")
    decide(marker.book, "a", [MarkCheck("sorts", 0.0)], by="Ada")
    hand_in(marker.book, "a", content=b"newer")
    [key] = panel(ada := marker(), "a").xpath(".//*[@name='clear']/@value")
    send(ada, desk(ada, "a"), {"clear": key})
    assert (marker.book.grade("a").score, marker.book.grade("a").doubts) == (100, ())


def test_a_bonus_is_given_once_by_the_owner_alone_and_undone_for_later_students_too(marker):
    hand_in(marker.book, "a", outcome=result("adds"))
    ada, typed = marker(), {"points": "5", "reason": "a wrong sheet"}
    for other in (marker("Aid", marker=True), marker("Other", course=7)):
        assert other.submit("/review/bonus", version="[]", **typed).status_code == 403
        assert other.submit("/review/export").status_code == 403
    page = ada.get("/review/bonus")
    assert [send(ada, page, typed, "bonus").status_code for _ in range(2)] == [303, 409]
    assert scores(marker.book) == {"a": 85}
    ada.submit("/review/undo")
    hand_in(marker.book, "b", outcome=result("adds"))
    assert scores(marker.book) == {"a": 80, "b": 80}


def test_one_cell_of_a_notebook_is_edited_and_the_rest_stays(marker):
    cells = [{"cell_type": "code", "source": s, "outputs": [1]} for s in (["\n", "x = 1"], "y")]
    stored, ada = marker.book, marker()
    stored.add(submission("a"), {"tp.ipynb": json.dumps({"cells": cells}).encode(), "r.pdf": b"%"})
    page = ada.get("/review/student-files?id=a&file=tp.ipynb")
    same = send(ada, page, {"text": ["\r\nx = 1", "y"], "reason": "appeal"}, "appeal")
    assert same.status_code == 422
    assert send(ada, page, {"text": ["\r\nx = 1", "z"], "reason": "appeal"}, "appeal").is_redirect
    files = stored.files(stored.attempts_of("a")[-1])
    edited = json.loads(files["tp.ipynb"])["cells"]
    assert [(c["source"], c["outputs"]) for c in edited] == [("\nx = 1", [1]), ("z", [1])]
    assert files["r.pdf"] == b"%"
    assert "staff’s version" in desk(ada, "a").text


def test_publish_does_not_say_that_students_see_results_where_none_can_sign_in(marker):
    hand_in(marker.book, "a")
    said = marker().get("/review/publish").text
    assert "No student signs in here" in said and "Students see" not in said
    assert "can open" not in said.lower()


def test_proposed_teams_are_made_with_one_action(marker):
    for student in "ab":
        hand_in(marker.book, student, content=b"ours")
    page = (ada := marker()).get("/review/teams")
    assert [send(ada, page, {}, "teams").status_code for _ in range(2)] == [303, 409]
    assert [partner.id for partner in marker.book.grade("a").partners] == ["b"]


@pytest.mark.parametrize("content", [b"", b"\x00\xff\xfe", b"name,colour\nAnn,red\n"])
def test_a_file_that_is_no_grade_file_exports_nothing_and_says_so(marker, content):
    ada = marker()
    answer = ada.post("/review/export", data={"csrf": ada.csrf}, files={"roster": ("x", content)})
    assert answer.status_code == 422 and "Nothing was exported" in answer.text


def test_an_edit_of_what_is_one_partners_own_does_not_reach_the_other(marker):
    hand_in(marker.book, "a", "b")
    own = [Comment("Medical note."), MarkCheck("sorts", 0.0)]
    decide(marker.book, "a", own, by="Ada", team=False)
    typed = {"comment": "Medical note. Seen.", "check:sorts": "30", "points:essay": "10"}
    send(ada := marker(), desk(ada, "a"), typed)
    found = [(grade.comment, grade.score) for grade in marker.book.grades("ab")]
    assert found == [("Medical note. Seen.", 60), ("", 90)]


def test_each_written_check_of_the_bundled_lab_has_a_key():
    lab = load_assignment("mlp")
    assert 20 < len(written_checks(rubric_of(lab, load_suite(lab)))) <= len(ROW_KEYS)


def test_an_edit_is_not_dropped_for_files_that_come_with_it(marker):
    hand_in(marker.book, "a")
    page = (ada := marker()).get(address := "/review/student-files?id=a&file=a.py")
    data, files = dict(fields(page, "appeal")) | {"reason": "appeal"}, {"upload": ("b.py", b"1")}
    refused = ada.post(address, data=data | {"text": "mended"}, files=files)
    assert refused.status_code == 422 and "mended</textarea>" in refused.text
    assert ada.post(address, data=data | {"text": "('a',)"}, files=files).is_redirect


def test_a_comment_is_saved_by_itself_but_not_over_a_colleagues(marker):
    hand_in(marker.book, "a")
    page = desk(ada := marker(), "a")
    assert send(ada, page, {"do": "comment", "comment": "Good", "points:": "1"}).is_redirect
    assert send(ada, page, {"do": "comment", "comment": "Bad"}).status_code == 409
    assert (marker.book.grade("a").comment, marker.book.grade("a").score) == ("Good", 100)


def join_a_marked_partner(stored, actions):
    hand_in(stored, "a", content=b"ours")
    decide(stored, "a", actions, by="Bob", reason="seen")
    hand_in(stored, "a", "b", content=b"ours")


def test_a_partners_earlier_marks_are_shown_and_copied_in_one_step(marker):
    item = add_item(stored := marker.book, "code", "-4", "Untidy", by="Bob")
    marks = [MarkCheck("sorts", 0.5), GiveItem(item.number), SetPoints(5, "essay"), AddPoints(2)]
    here = CommentAt("Here", FilePlace("a.py", 1))
    join_a_marked_partner(stored, [*marks, Comment("Neat"), here])
    shown = panel(ada := marker(), "b").find_class("doubt")[0].text_content()
    assert "It sorts: marked 50%" in shown and "Untidy" in shown
    assert send(ada, desk(ada, "b"), {"copy": "a"}).is_redirect
    assert [(grade.score, grade.final) for grade in stored.grades("ab")] == [(53, True)] * 2
    joined = stored.grade("b")
    assert [joined.comment, *(each.text for each in joined.placed_comments)] == ["Neat", "Here"]
    assert send(ada, desk(ada, "b"), {"copy": "a"}).status_code == 422
    ada.submit("/review/undo")
    assert scores(stored) == {"a": 53, "b": 100} and stored.grade("b").doubts


def test_points_that_answer_a_doubt_on_a_partners_marks_leave_the_partner_alone(marker):
    join_a_marked_partner(marker.book, [MarkCheck("explains", 0.5)])
    send(ada := marker(), desk(ada, "b"), {"points:essay": "15"})
    assert scores(marker.book) == {"a": 90, "b": 95}


def test_undo_says_what_it_will_undo_and_what_it_undid_and_undoes_nothing_else(marker):
    for student in "ab":
        hand_in(marker.book, student)
        decide(marker.book, student, [MarkCheck("sorts", 0.0)], by="Ada")
    page = desk(ada := marker(), "a")
    link = lxml.html.fromstring(page.text).get_element_by_id("undo-step")
    assert link.text == "Undo for b: It sorts: marked 0%"
    done, twice = (send(ada, page, {"step": link.get("value")}, "undo") for _ in range(2))
    assert "Undone for b: It sorts: marked 0%" in ada.get(done.headers["location"]).text
    assert twice.status_code == 409 and scores(marker.book) == {"a": 40, "b": 100}


def test_a_class_that_is_final_is_paged_by_name_and_its_rows_are_solid(marker):
    ada = marker()
    for student in "cab":
        hand_in(marker.book, student)
        send(ada, desk(ada, student), {"do": "accept"})
    page = lxml.html.fromstring(desk(ada, "b").text)
    assert [link[-1] for link in page.xpath("//*[@class='masthead']//nav/a/@href")] == ["a", "c"]
    assert page.get_element_by_id("row:explains").find_class("by-staff")


def test_a_new_item_is_not_told_as_a_change(marker):
    hand_in(marker.book, "a")
    new = {"do": "add-item", "item-part": "essay", "item-points": "-2", "item-text": "Vague"}
    send(ada := marker(), desk(ada, "a"), new)
    said = panel(ada, "a").text_content()
    assert "Item given" in said and "changed for everyone" not in said


def test_two_ids_that_differ_by_case_are_joined_from_their_doubt(marker):
    hand_in(stored := marker.book, "a")
    stored.finish(stored.upload(Author("A"), {"a.py": b"1"}, datetime.now(UTC)), "key", result())
    [key] = panel(ada := marker(), "A").xpath(".//*[@name='same-person']/@value")
    assert send(ada, desk(ada, "A"), {"same-person": key}).is_redirect
    assert list(scores(stored)) == ["A"] and not stored.grade("A").doubts


def test_an_export_with_no_grade_keeps_the_files_and_the_page_says_what_changed(marker):
    change_rubric(stored := marker.book)
    [student], ada = classroom(1), marker()
    hand_in(stored, Author(name := str(student.number), student.name))
    stored.put_blob("roster", moodle_worksheet([student]))

    def exported(**options):
        assert ada.submit("/review/export", **options).is_redirect
        return lxml.html.fromstring(ada.get("/review/export").text).find(".//main").text_content()

    assert "1. moodle-grades.csv" in exported()
    first = ada.get(download := "/review/export?download=moodle-grades.csv").content
    said = exported()
    assert "held no grade" in said and "--again" not in said and "changed since these" not in said
    assert ada.get(download).content == first and name.encode() in first
    decide(stored, name, [Comment("Good")], by="Ada")
    said = exported()
    assert "were written: 1" in said and "the comment only" in said and "--accept" not in said
    said = exported(accept="on")
    assert "held no grade" not in said and "changed since these" not in said


def test_two_rival_files_are_one_question_and_the_history_names_a_confirmed_part(marker):
    rivals = (("Layer", "b.py"), ("Net", "b.py"), ("relu", "c.py"))
    ties = [Review(msg("loading.tie", name=n, file="a.py", others=[f])) for n, f in rivals]
    hand_in(marker.book, "a", outcome=result(reviews=ties))
    both, other = panel(ada := marker(), "a").find_class("doubt")
    assert "Layer / Net" in both.text_content() and "relu" in other.text_content()
    send(ada, desk(ada, "a"), {"keep": both.xpath(".//*[@name='keep']/@value")})
    assert [doubt.key for doubt in marker.book.grade("a").doubts] == [review_key(ties[2])]
    send(ada, desk(ada, "a"), {"do": "accept"})
    assert "Essay: proposed points confirmed" in panel(ada, "a").text_content()


def test_a_better_copy_outlasts_accepting_and_is_chosen_by_one_button(marker):
    evidence = {"count": 3, "before": 2, "after": 3, "credits": {"adds": 1.0}}
    said = msg("loading.better-copy", names=["Net"], others=["b.py"], **evidence)
    hand_in(marker.book, "a", outcome=result("adds", reviews=[Review(said, ("code",))]))
    send(ada := marker(), desk(ada, "a"), {"do": "accept"})
    (button,) = panel(ada, "a").xpath(".//*[@name='other-copy']")
    assert button.text_content() == "Grade b.py instead"
    assert send(ada, desk(ada, "a"), {"other-copy": button.get("value")}).is_redirect
    assert marker.book.attempts_of("a")[0].choice.files == ("b.py",)
