from types import SimpleNamespace

from grader.marking import decide, undo_last
from grader.marking.teams import accept_teams, proposed_teams
from grader.pipeline.run import left_over
from grader.results import Author
from grader.scoring import MarkCheck
from tests.support.gradebooks import hand_in, result, scores, submission


def proposed(book):
    teams = proposed_teams(book, book.grades())
    return [[grade.student.id for grade in (team.owner, *team.joining)] for team in teams]


def accept_all(book):
    accept_teams(book, proposed_teams(book, book.grades()), by="Ada")


def read_in(book, student, content):
    attempt = book.read_in(submission(student), {"a.py": content})
    if attempt.state != "graded":
        book.finish(attempt, f"key-{attempt.digest}", result())


def test_identical_uploads_become_a_team_that_outlives_the_next_run_and_can_be_undone(book):
    uploads = {"a": b"ours", "b": b"ours", "c": b"mine", **dict.fromkeys("vwxyz", b"starter")}
    for upload in uploads.items():
        read_in(book, *upload)
    assert proposed(book) == [["a", "b"]]
    accept_all(book)
    assert left_over(book, SimpleNamespace(ids=set("acvwxyz"))) == []
    assert left_over(book, SimpleNamespace(ids=set("cvwxyz")))[0].endswith("a, b.")
    decide(book, "b", [MarkCheck("sorts", 0.0)], by="Bob")
    for upload in uploads.items():
        read_in(book, *upload)
    assert [(g.score, g.final, len(g.partners)) for g in book.grades("ab")] == [(40, True, 1)] * 2
    assert proposed(book) == []

    undo_last(book, {"a", "b"}, by="Bob")
    undo_last(book, {"a", "b"}, by="Ada")
    assert [(g.score, g.final, g.partners) for g in book.grades("ab")] == [(100, True, ())] * 2


def test_someone_absent_whom_a_report_names_gets_its_grade_and_a_doubt_if_the_team_parts(book):
    people = {"b": "Éloïse Martin", "c": "Li Wei", "d": "Li Wei", "e": "Hugo Martin"}
    book.enrol(Author(*person) for person in people.items())
    openings = {"openings": {"report.pdf": "Lab 2, by Hugo Blanc, MARTIN Eloise and Li Wei"}}
    hand_in(book, "a", outcome=result("adds", extracts=openings), content=b"ours")
    assert proposed(book) == [["a", "b"]]
    accept_all(book)
    read_in(book, "a", b"ours")
    assert scores(book) == {"a": 80, "b": 80, "c": None, "d": None, "e": None}
    assert book.grade("b").final

    read_in(book, "a", b"another")
    assert [doubt.kind for doubt in book.grade("b").doubts] == ["scoring.other-team"]
