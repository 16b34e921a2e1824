import random

import lxml.html
import pytest

from grader.marking import add_item
from tests.support.desks import send
from tests.support.gradebooks import scores
from tests.support.written_work import desk_app, questions_book

SAID = "the weights start small and random so that the hidden neurons learn different things"
ANSWERS = {
    ("a", "b"): [SAID, "Two."],
    "c": [SAID.replace("different", "distinct"), "Two."],
    "d": ["<img src=x>", "Three."],
    "e": [None, "Two."],
}


@pytest.fixture
def book(tmp_path):
    with questions_book(tmp_path, ANSWERS, 2) as opened:
        yield opened


@pytest.fixture
def marker(book):
    with desk_app(book) as sign_in:
        yield sign_in


def question(client, check):
    return client.get("/review/across", params={"check": check})


def test_one_key_marks_a_group_and_one_agrees_with_the_rest(book, marker):
    ada = marker()
    page = question(ada, "q0")
    tree = lxml.html.fromstring(page.text)
    assert [mark.text for mark in tree.iter("mark")] == ["different", "distinct"]
    assert not tree.xpath("//img")
    send(ada, page, {"mark": "half:a"})
    following = send(ada, question(ada, "q0"), {"mark": "agree:"}).headers["location"]
    assert following == "/review/across?check=q1" and book.grade("a").to_mark
    assert send(ada, ada.get(following), {"mark": "agree:"}).headers["location"] == "/review"
    assert scores(book) == {"a": 3, "b": 3, "c": 3, "d": 4, "e": 2}
    assert all(grade.final for grade in book.grades())
    assert book.decisions(["b"])["b"][0].for_team

    assert "check=q1" in ada.submit("/review/undo", across="q0").headers["location"]
    assert not any(grade.final for grade in book.grades())


def test_a_wording_that_is_unticked_is_left_out_of_its_groups_mark_and_item(book, marker):
    ada, item = marker(), add_item(book, "questions", "-0,5", "Say why.", by="Ada")
    send(ada, question(ada, "q0"), {"mark": "none:a", "answer": "a2"})
    send(ada, question(ada, "q0"), {"mark": f"give-{item.number}:a", "answer": "a1"})
    assert scores(book) == {"a": 3.5, "b": 3.5, "c": 2, "d": 4, "e": 2}


def test_two_markers_share_the_questions_and_never_overwrite_one_mark(book, marker):
    ada, bob = marker("Ada"), marker("Bob")
    hers, his, his_next = question(ada, "q0"), question(bob, "q1"), question(bob, "q0")
    before = bob.get("/review/across-version?check=q0").json()
    assert send(ada, hers, {"mark": "half:a"}).is_redirect
    assert bob.get("/review/across-version?check=q0").json() != before
    assert send(bob, his, {"mark": "none:a"}).is_redirect
    late = send(bob, his_next, {"mark": "none:a"})
    assert late.status_code == 409 and "a colleague marked them" in late.text
    assert scores(book) == {"a": 1, "b": 1, "c": 1, "d": 4, "e": 0}


@pytest.mark.slow
def test_ten_questions_for_120_students_take_under_400_actions(tmp_path):
    """At worst: no two answers are alike, and the marker disagrees with one in ten."""
    rng, words = random.Random(1), [f"w{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]
    answers = {f"s{n}": [" ".join(rng.sample(words, 12)) for _ in range(10)] for n in range(120)}
    for n, own in enumerate(answers.values()):
        own[n % 10] += " nonsense"
    with questions_book(tmp_path, answers, 10) as book, desk_app(book) as marker:
        ada, address, actions = marker(), "/review/across", 1
        while address != "/review":
            page = ada.get(address)
            cards = lxml.html.fromstring(page.text).xpath("//li[contains(., 'nonsense')]")
            for card in cards:
                answer = send(ada, page, {"mark": f"none:{card.get('data-label')}"})
                page, actions = ada.get(answer.headers["location"]), actions + 2
            address, actions = send(ada, page, {"mark": "agree:"}).headers["location"], actions + 1
        assert {(grade.score, grade.final) for grade in book.grades()} == {(18, True)}
    assert actions < 400
