from hypothesis import given, settings
from hypothesis import strategies as st

from grader.marking.alike import (
    MAX_WORDINGS,
    FoundAnswer,
    answer_of,
    like_answers,
    outcomes_to_read,
)
from grader.results import Outcome, Picture, Quote, Result, msg
from grader.scoring import score
from tests.support.gradebooks import result, rubric

SAID = "a network with one hidden layer can approximate any continuous function on a bounded set"


def groups(**texts):
    return like_answers({student: FoundAnswer(1.0, text) for student, text in texts.items()})


def test_like_answers_are_one_group_that_keeps_each_wording():
    found = groups(a=SAID, b="It depends.", c=SAID.replace("any", "every").upper(), d=SAID)
    assert found == [[["a", "d"], ["c"]], [["b"]]]


def test_a_negation_a_number_or_another_proposal_keeps_answers_apart():
    texts = [SAID.replace("can", "cannot"), SAID.replace("can", "can't"), f"{SAID} of 2"]
    assert len(groups(a=SAID, b=texts[0], c=texts[1], d=texts[2], e=f"{SAID} of 3")) == 5
    assert len(like_answers({"a": FoundAnswer(1.0, SAID), "b": FoundAnswer(0.0, SAID)})) == 2


def test_answers_that_differ_only_in_what_a_page_cuts_off_are_not_the_same():
    def cut(rest):
        quote = Quote(msg("answer"), f"{SAID}…", "r.md", rest=rest)
        return answer_of(Outcome("q", "passed", 1.0, exhibits=(quote,)), 1)

    assert len(like_answers({"a": cut(" and it learns"), "b": cut(" but never learns")})) == 2


def test_only_the_very_same_picture_is_grouped():
    def drawn(fingerprint, attempt):
        picture = Picture(msg("curve"), "plot.png", b"", fingerprint)
        return answer_of(Outcome("q", "passed", 1.0, exhibits=(picture,)), attempt)

    answers = {"a": drawn("x", 1), "b": drawn("x", 2), "c": drawn("", 3), "d": drawn("", 4)}
    assert like_answers(answers) == [[["a", "b"]], [["c"]], [["d"]]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "d", "e", "not"])), max_size=25))
def test_each_student_is_in_one_group_of_few_wordings(answers):
    found = groups(**{f"s{n}": " ".join(words) for n, words in enumerate(answers)})
    placed = [student for group in found for same in group for student in same]
    assert len(placed) == len(set(placed)) == len(answers)
    assert all(len(group) <= MAX_WORDINGS for group in found)


def test_a_picture_that_no_check_took_is_shown_for_each_check_of_its_part_that_failed():
    unknown = Picture(msg("unknown"), "plot.png", b"", "x")
    outcomes = (
        Outcome("adds", "failed", exhibits=(unknown,)),
        *result("sorts", "explains").outcomes[1:],
    )
    read = outcomes_to_read(score(rubric(), Result(("code", "essay"), outcomes)))
    assert [outcome.exhibits for outcome in read.values()] == [(unknown,), (unknown,), ()]


def test_those_who_handed_in_nothing_are_not_grouped_with_those_whose_answer_was_not_found():
    found = [Outcome("q", "failed"), Outcome("q", "failed", nothing_handed_in=True)]
    assert len(like_answers({str(n): answer_of(o, n) for n, o in enumerate(found)})) == 2
