from datetime import UTC, datetime

import lxml.html
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.feedback import rendering, staff_page, student_page
from grader.results import (
    Author,
    Diagnosis,
    Findings,
    Mismatch,
    Outcome,
    Quote,
    Raised,
    Result,
    Review,
    Submission,
)
from grader.scoring import AddPoints, Comment, Decision, public_view, score, score_public
from grader.settings.lateness import Lateness
from tests.support.feedback import (
    HOSTILE,
    RUBRIC,
    THUMBNAIL_IN_A_PAGE,
    everything,
    failed,
    graded,
    matrix,
    result,
    say,
    texts,
)

CRASH = Raised("ValueError", "shapes differ", "line.py", 14, "predict", "    return a @ x")
SYNTAX = Raised("SyntaxError", "expected ':'", "line.py", 3, source="def predict(x)")


def lead(outcome):
    (section,) = texts(student_page(RUBRIC, graded(outcome)), "//section[contains(@class, 'lead')]")
    return section


def test_the_score_comes_first_then_the_diagnosis_then_the_parts():
    two = (Diagnosis("no-offset"), Diagnosis("sign"))
    page = student_page(RUBRIC, graded(everything(diagnoses=two)))
    order = ["Grade", "The offset is left out", "The step climbs", "The code", "Report"]
    assert texts(page, "//h2") == [*order, "Your files"]
    assert texts(page, "//*[@class='total']/p") == ["4 / 20"]
    assert page.count("Fix this first") == 1


def test_a_diagnosis_gives_evidence_a_typeset_equation_and_an_experiment():
    page = student_page(RUBRIC, graded(everything()))
    assert "<code>predict</code> gave 0.42." in page
    assert texts(page, "//math//mtext") == ["for x<1"]
    assert "Set b to 10" in page


def test_a_syntax_error_leads_before_the_first_fault():
    told = lead(result(failed("loads", raised=SYNTAX), first_fault=say("z goes wrong")))
    assert "In line.py, line 3" in told
    assert "def predict(x)" in told


def test_a_crash_leads_before_a_wrong_value_of_a_later_check():
    crash = failed("values", raised=Raised("ValueError", "bad shape", "line.py", 4, "predict"))
    told = lead(result(crash, failed("example"), first_fault=say("z goes wrong")))
    assert "bad shape" in told and "z goes wrong" not in told


def test_the_first_fault_leads_before_a_failed_check():
    assert "z goes wrong" in lead(result(failed("values"), first_fault=say("z goes wrong")))


def test_the_first_failed_check_leads_when_nothing_better_is_known():
    told = lead(result(failed("example", message=say("too far")), failed("learns")))
    assert "The worked example" in told
    assert "too far" in told


def test_a_check_worth_nothing_does_not_spoil_the_congratulations():
    assert "Well done" in lead(result(failed("style")))


def test_a_check_worth_nothing_leads_when_others_wait_for_it():
    waiting = Outcome("learns", "waiting", waits_for=("style",))
    assert "Names are clear" in lead(result(failed("style"), waiting))


def test_an_exception_is_told_once_with_its_file_line_and_source():
    crashes = (failed(check, raised=CRASH) for check in ("values", "example", "learns"))
    page = student_page(RUBRIC, graded(result(*crashes)))
    assert texts(page, "//*[@class='place']") == ["In line.py, line 14, in predict"]
    assert page.count("return a @ x") == 1
    assert len(texts(page, "//li[@class='failed']//h3")) == 3


def test_neighbours_that_fail_for_one_reason_are_told_it_once():
    alike = (failed(check, message=say("No report")) for check in ("values", "example"))
    other = failed("learns", message=say("Too slow"))
    page = student_page(RUBRIC, graded(result(*alike, other, diagnoses=(Diagnosis("sign"),))))
    assert texts(page, "//*[@class='details']") == ["No report", "Too slow"]
    assert len(texts(page, "//li[@class='failed']//h3")) == 3


def test_a_part_with_nothing_to_fix_is_folded():
    page = student_page(RUBRIC, graded(result(failed("values"))))
    assert texts(page, "//section[details//h3][not(ul)]//h2") == ["Report"]


def test_staff_see_the_evidence_of_a_part_that_passes():
    quoted = Outcome("written", "passed", 1.0, exhibits=(Quote(say("Found"), "words", "a.md"),))
    page = staff_page(RUBRIC, graded(result(quoted)))
    assert texts(page, "//*[@data-part][details]//h2") == ["The code"]


def test_the_staff_page_says_that_it_counts_only_the_checks_with_points():
    [said] = texts(staff_page(RUBRIC, graded(result())), "//*[@data-part='code']//summary")
    assert "with points" in said


def test_a_part_for_which_nothing_was_handed_in_is_folded():
    grade = graded(result(Outcome("written", "failed", nothing_handed_in=True)))
    said = ["Nothing was found for this part"]
    assert texts(staff_page(RUBRIC, grade), "//*[@data-part='report']//summary") == said
    assert texts(student_page(RUBRIC, grade), "//*[@id='part-report']//summary") == said


def test_a_hand_in_without_files_or_without_code_is_told_so_plainly():
    undefined = failed("loads", raised=Raised("NameError", "name 'Line' is not defined"))
    assert "holds no file" in lead(result(undefined, files=()))
    assert "code that was asked for was not found" in lead(result(undefined, files=("a.pdf",)))
    assert "'Line' is not defined" in lead(result(undefined, graded_files=("line.py",)))


def test_waiting_checks_name_the_failure_that_holds_them_back():
    chain = {"values": "loads", "learns": "values"}
    waiting = (Outcome(check, "waiting", waits_for=(other,)) for check, other in chain.items())
    page = student_page(RUBRIC, graded(result(failed("loads"), *waiting)))
    assert texts(page, "//li[@class='waiting']//a") == ["The code loads"]
    assert len(texts(page, "//li[@class='waiting']//h3")) == 2


def test_the_cell_that_differs_is_marked_and_has_enough_digits_to_differ():
    pair = Mismatch(matrix((1.0, 0.1234561)), matrix((1.0, 0.1234568)), cell=(0, 1))
    page = student_page(RUBRIC, graded(result(failed("values", mismatch=pair))))
    assert texts(page, "//mark/text()") == ["0.123456", "0.123457"]


def test_only_the_first_step_that_differs_is_marked():
    page = student_page(RUBRIC, graded(everything()))
    assert texts(page, "//tr[@class='first']/th") == ["a·x + bFirst step that differs"]


def test_penalties_adjustments_and_the_comment_have_lines_of_their_own():
    due = datetime(2026, 3, 1, 12, tzinfo=UTC)
    lateness = Lateness(due=due, timezone="UTC", percent_per_day=10)
    rubric = replace(RUBRIC, settings=replace(RUBRIC.settings, lateness=lateness))
    ada, bob = Author("ada"), Author("bob", "Bob Noyce")
    decisions = [Decision(AddPoints(0.5, out_of=20)), Decision(Comment("See me.\nThanks."))]
    repaired = result(findings=Findings(deductions=("missing-import",)))
    grade = score(rubric, repaired, ada, Submission((ada, bob), due.replace(hour=13)), decisions)
    page = student_page(rubric, grade)
    assert texts(page, "//dl[@class='lines']//dd") == ["−1", "−2", "+0.5"]
    assert "See me.\nThanks." in page
    assert texts(page, "//header//li")[0] == "With Bob Noyce"


def test_french_pages_have_french_words_and_numbers():
    page = student_page(RUBRIC, graded(everything()), "fr")
    assert '<html lang="fr">' in page
    assert "a donné\N{NO-BREAK SPACE}: 0,42." in page
    assert "2,5 / 15" in texts(page, "//nav//*[@class='points']")


def test_what_is_for_staff_is_on_their_page_alone():
    outcome = everything(findings=Findings(reviews=(Review(say("May be copied")),)))
    decisions = [Decision(AddPoints(1, out_of=20), reason="Was ill", by="Dr Who")]
    grade = graded(outcome, decisions=decisions)
    for_student, for_staff = student_page(RUBRIC, grade), staff_page(RUBRIC, grade)
    assert "Provisional grade" in for_student
    for secret in ("May be copied", THUMBNAIL_IN_A_PAGE, "Taken for a curve", "grader adjust"):
        assert secret in for_staff
        assert secret not in for_student
    assert "Was ill" not in for_student
    assert "Dr Who" not in for_student


def test_a_fault_of_ours_is_shown_as_neither_a_zero_nor_its_cause():
    grade = score(RUBRIC, None, Author("ada"), fault="/srv is full")
    page = student_page(RUBRIC, grade)
    assert texts(page, "//h2") == ["Not graded yet"]
    assert "/srv" not in page
    assert "/srv is full" in staff_page(RUBRIC, grade)


def test_a_missing_hand_in_says_so():
    page = student_page(RUBRIC, score(RUBRIC, None, Author("ada")))
    assert texts(page, "//h2") == ["No hand-in was found"]


def test_a_public_page_has_no_points_and_nothing_hidden():
    page = student_page(RUBRIC, public_view(RUBRIC, graded(everything())))
    assert "1 of the 3 public checks passes" in page
    assert texts(page, "//*[@class='points']") == []
    assert "unseen data" not in page
    assert "The offset" not in page
    uncovered = texts(page, "//dl[@class='lines']/div/*")
    assert uncovered == ["The code", "Only partly checked here", "Report", "Not checked here"]


def test_at_home_no_part_is_called_fully_checked():
    kit = replace(RUBRIC, checks=tuple(check for check in RUBRIC.checks if check.public))
    page = student_page(kit, score_public(kit, result()), self_check=True)
    assert "This is not a grade" in page
    assert texts(page, "//dl[@class='lines']//dt") == ["The code", "Report"]


@pytest.mark.parametrize("make", [student_page, staff_page])
@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_students_text_stays_text(make, language):
    def page(words):
        outcome = everything(words, findings=Findings((say(words),), (Review(say(words)),)))
        stored = msgspec.msgpack.decode(msgspec.msgpack.encode(outcome), type=Result)
        grade = graded(stored, Author(words, words), [Decision(Comment(words))])
        return lxml.html.fromstring(make(RUBRIC, grade, language))

    def structure(tree):
        return [(element.tag, element.keys()) for element in tree.iter()]

    assert structure(page(HOSTILE)) == structure(page("harmless"))
    assert page(HOSTILE).xpath("string(//h1)") == HOSTILE
    assert page(HOSTILE).xpath("string(//blockquote)") == HOSTILE


@given(st.text(st.characters() | st.sampled_from("<>&`{}\ud800"), min_size=1))
def test_any_text_gives_a_page_that_can_be_saved(words):
    page = student_page(RUBRIC, graded(everything(words), Author("ada", words)))
    assert page.encode().count(b"<section") == 5


def test_every_link_and_label_has_its_target_and_every_drawing_a_description():
    waiting = Outcome("written", "waiting", waits_for=("values",))
    crashes = result(failed("values", raised=CRASH), failed("learns", raised=CRASH), waiting)
    for outcome in (everything(), crashes, replace(crashes, first_fault=say("z"))):
        tree = lxml.html.fromstring(student_page(RUBRIC, graded(outcome)))
        ids = tree.xpath("//@id")
        assert len(ids) == len(set(ids))
        assert {link[1:] for link in tree.xpath("//a/@href")} <= set(ids)
        assert set(tree.xpath("//@aria-labelledby")) <= set(ids)
        assert all(svg.get("aria-label") for svg in tree.iter("svg"))
        assert not tree.xpath("//script | //th[not(@scope)]")


def test_a_page_is_the_same_whichever_pages_were_drawn_before(monkeypatch):
    waiting = Outcome("example", "waiting", waits_for=("values",))
    results = [
        everything(),
        result(),
        result(failed("values", raised=CRASH), waiting, failed("written", raised=CRASH)),
        result(failed("loads", raised=CRASH), failed("written", raised=CRASH)),
        result(failed("loads"), failed("written", raised=CRASH)),
        result(failed("written", raised=CRASH)),
    ]
    grades = [graded(outcome) for outcome in results]
    grades += [public_view(RUBRIC, grade) for grade in grades]

    def pages():
        return [
            page(RUBRIC, grade, language)
            for grade in grades
            for page in (staff_page, student_page)
            for language in ("en", "fr")
        ]

    sharing = pages()
    monkeypatch.setattr(rendering, "KEPT_CHARACTERS", -1)
    assert pages() == sharing
