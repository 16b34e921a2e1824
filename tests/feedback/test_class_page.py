import shlex

import lxml.html
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.cli import main
from grader.feedback import Overview, class_page, staff_page
from grader.feedback.staff import settling_command
from grader.gradebook import Gradebook
from grader.results import Author, Findings, Raised, Review, Submission, msg
from grader.scoring import OpenReview, score
from tests.support.feedback import HOSTILE, RUBRIC, a_class, failed, graded, result, say, texts
from tests.support.written_work import desk_app, questions_book


@pytest.fixture(scope="module")
def page():
    return class_page(RUBRIC, a_class(), folder="my grades")


def test_the_figures_leave_out_those_without_a_grade(page):
    figures = texts(page, "//dl[@class='figures']//dd")
    assert figures == ["2", "0", "5", "1", "1", "17.5 / 20", "16.07 / 20"]


def test_reviews_come_by_points_at_stake_with_their_command(page):
    assert texts(page, "//*[@class='evidence']") == ["A large doubt", "A small doubt"]
    assert texts(page, "//pre")[:3] == [
        'grader review "my grades"',
        'grader adjust "my grades" bob --part code --points N --reason WHY',
        'grader adjust "my grades" bob --close say',
    ]


def test_a_team_in_review_is_one_case(tmp_path):
    doubted = result(findings=Findings(reviews=(Review(say("A doubt")),)))
    with Gradebook.for_grading(tmp_path, RUBRIC) as book:
        for team in ("ab", "c"):
            attempt = book.add(Submission(tuple(map(Author, team))), {"line.py": team.encode()})
            book.finish(attempt, team, doubted)
        page = class_page(RUBRIC, book.grades())
    assert texts(page, "//tbody[.//*[@class='review']]//th") == ["a With b", "c"]
    assert texts(page, "//td//*[@class='evidence']") == ["A doubt"] * 2


def test_the_commands_shown_do_settle_the_reviews(tmp_path):
    parts = {
        name: replace(part, mode=mode)
        for (name, part), mode in zip(
            RUBRIC.settings.parts.items(), ("suggested", "manual"), strict=True
        )
    }
    rubric = replace(RUBRIC, settings=replace(RUBRIC.settings, parts=parts))
    doubted = result(findings=Findings(reviews=(Review(say("A doubt")),)))
    with Gradebook.for_grading(tmp_path, rubric) as book:
        for student in ("Ada O'Hara", "bob", "chloé"):
            attempt = book.add(Submission((Author(student),)), {"line.py": student.encode()})
            book.finish(attempt, student, doubted)
        commands = texts(class_page(rubric, book.grades(), folder=str(tmp_path)), "//pre")
        own = texts(staff_page(rubric, book.grade("Ada O'Hara"), folder=str(tmp_path)), "//pre")

    def reviews_left_after(commands):
        for command in commands:
            words = shlex.split(command.replace("--points N", "--points 1"))
            assert CliRunner().invoke(main, words[1:]).exit_code == 0, command
        with Gradebook.open(tmp_path) as book:
            return [len(grade.reviews) for grade in book.grades()]

    assert reviews_left_after(own[2:]) == [0, 3, 3]
    assert reviews_left_after(commands[-1:]) == [0, 2, 2]


def test_the_ungraded_come_with_the_cause_and_the_missing_by_name(page):
    assert texts(page, "//*[@id='ungraded']/following-sibling::ul[1]/li") == [
        "Hal The disk is full."
    ]
    assert texts(page, "//tr[contains(td[1], 'No hand-in')]//a[@data-row]") == ["Ivy"]


def test_mistakes_are_counted_commonest_first_with_who_made_them(page):
    ranking = "//ul[@class='ranking']"
    assert texts(page, f"{ranking}//summary") == ["The step climbs 2", "The offset is left out 1"]
    assert texts(page, f"{ranking}/li[1]//a") == ["Chloé", "Dan"]


def test_undiagnosed_failures_that_behave_alike_are_grouped(page):
    first, second = texts(page, "//section[h2/@id='alike']/ul/li")
    assert first == "2 students The sum goes wrong EveFay"
    assert second.startswith("1 student ")


def test_a_pass_rate_is_among_those_who_met_the_check(page):
    assert texts(page, "//*[@class='rates']//td[2]")[:3] == ["100%", "57%", "57%"]


def test_each_row_links_to_both_pages(page):
    assert texts(page, "//tbody[.//bdi='Ada']//@href") == ["staff/ada.html", "feedback/ada.html"]


def test_those_who_are_left_to_do_come_first_and_the_others_by_name(page):
    names = texts(page, "//a[@data-row]")
    assert names[:2] == ["Hal", "Bob"] and names[3:] == sorted(names[3:]) and len(names) == 9


def test_the_desk_and_the_saved_page_give_the_same_figures_and_rows(tmp_path):
    with questions_book(tmp_path, {"bo": ["Yes."], ("al", "cy"): [None]}) as book:
        with desk_app(book) as marker:
            live = marker().get("/review/class").text
        saved = class_page(book.rubric, book.grades())
    for path in ("//dl[@class='figures']/div", "//tbody/tr/th | //tbody/tr/td[position() < 4]"):
        assert sorted(texts(live, path)) == sorted(texts(saved, path)) != []


def test_an_empty_class_has_a_page():
    assert "Personne n’a encore de note" in class_page(RUBRIC, [], "fr")


def test_a_students_text_stays_text():
    def structure(words):
        outcome = result(
            failed("values", raised=Raised(words, words)),
            findings=Findings(reviews=(Review(say(words)),)),
            behaviour=words,
        )
        student = Author(words, f"{words}!")
        grades = [graded(outcome, student), score(RUBRIC, None, student, fault=words)]
        tree = lxml.html.fromstring(class_page(RUBRIC, grades))
        return [(element.tag, element.keys()) for element in tree.iter()]

    assert structure(HOSTILE) == structure("harmless")


@given(st.text(min_size=1) | st.text("a '\"$`&;%!-\\", min_size=1))
def test_an_id_is_one_harmless_word_of_a_command(student):
    command = settling_command("out", student, OpenReview("key", say(""), (), 1))
    assert shlex.split(command)[3] in (student, "STUDENT")
    assert not set(command) & set("$`&;%!|<>^\\\n")


@given(st.floats(0.5, 1000), st.lists(st.floats(0, 1), max_size=20))
def test_every_grade_falls_in_one_bin_whatever_the_scale(scale, shares):
    rubric = replace(RUBRIC, settings=replace(RUBRIC.settings, scale=scale))
    overview, full_marks = Overview(rubric), graded(result(), rubric=rubric)
    for share in (*shares, 1):
        overview.add(replace(full_marks, score=share * full_marks.max_score))
    bins = overview.distribution
    assert sum(each.students for each in bins) == len(shares) + 1
    assert bins[-1].students >= 1
    assert (bins[0].low, bins[-1].high) == (0, pytest.approx(scale, abs=1e-5))


def test_staff_read_the_titles_of_parts_and_mistakes_and_not_their_ids(page):
    assert "The offset is left out" in " ".join(texts(page, "//tbody/@data-words"))
    review = OpenReview("key", msg("scoring.part-outdated", part="report"), ("report",), 5)
    waiting = replace(graded(result()), reviews=(review,))
    assert "« Rapport »" in staff_page(RUBRIC, waiting, "fr").replace("\xa0", " ")
