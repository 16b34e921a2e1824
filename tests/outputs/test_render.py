import csv
import json
import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook

from grader import feedback
from grader.errors import GraderFault, UserError
from grader.gradebook import Gradebook, record_sent
from grader.marking import decide
from grader.outputs import compare, forget, write_outputs
from grader.results import Author, Diagnosis, Origin, Review, msg
from grader.scoring import Comment, SetPoints
from tests.support.gradebooks import change_rubric, hand_in, result, rubric, scores, submission


def table(book):
    with (book.folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def outputs(book):
    """Each visible output, with what changes when it is replaced."""
    return {
        path.relative_to(book.folder).as_posix(): (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in book.folder.rglob("*")
        if path.is_file() and not path.name.startswith((".", "gradebook"))
    }


def rewritten(book, *arguments, **options):
    before = outputs(book)
    write_outputs(book, *arguments, **options)
    return {name for name, mark in outputs(book).items() if before.get(name) != mark}


def test_the_files_follow_the_contract(book):
    hand_in(book, Author("7", "Zoé"), outcome=result("adds", diagnoses=(Diagnosis("sign"),)))
    decide(book, "7", [SetPoints(12.345, "essay")], by="ada", reason="private words")
    write_outputs(book)
    row = {"student": "7", "name": "Zoé", "score": "72.35", "max_score": "100"}
    assert table(book) == [row | {"code": "60", "essay": "12.35", "needs_review": ""}]
    data = json.loads((book.folder / "results/7.json").read_bytes())
    assert (data["score"], data["auto_score"], data["max_score"]) == (72.35, 80, 100)
    assert (data["diagnoses"], data["needs_review"]) == (["sign"], [])
    assert data["parts"]["code"] == {"score": 60, "max_score": 80}
    assert [check["status"] for check in data["checks"]] == ["failed", "passed", "passed"]
    page = (book.folder / data["feedback"]).read_text("utf-8")
    assert "Zoé" in page and "private words" not in page
    assert "7.html" in (book.folder / "index.html").read_text("utf-8")


def test_a_student_without_a_result_has_an_empty_score_and_a_reason(book):
    book.fail(book.add(submission("a"), {}), "engine down")
    book.enrol([Author("b")])
    write_outputs(book)
    failed, missing = table(book)
    assert (failed["score"], missing["score"]) == ("", "")
    assert "engine down" in failed["needs_review"] and "Nothing" in missing["needs_review"]
    assert json.loads((book.folder / "results/a.json").read_bytes())["score"] is None


def test_only_what_changed_is_written_again(book):
    hand_in(book, "a")
    hand_in(book, "b")
    write_outputs(book)
    assert rewritten(book) == set()
    decide(book, "b", [SetPoints(1)], by="ada", reason="why")
    own = {"results/b.json", "feedback/b.html", "staff/b.html"}
    assert rewritten(book, ["a", "b"], class_files=False) == own
    assert rewritten(book, []) == {"grades.csv", "grades.xlsx", "index.html"}
    change_rubric(book, language="fr")
    assert "feedback/a.html" in rewritten(book)


def test_any_output_that_is_deleted_comes_back(book):
    hand_in(book, "a")
    write_outputs(book)
    for name in outputs(book):
        (book.folder / name).unlink()
        assert name in rewritten(book)


def test_stale_outputs_go_and_the_users_own_files_stay(book, tmp_path):
    hand_in(book, "gone")
    write_outputs(book)
    with Gradebook.for_grading(tmp_path / "new", rubric()) as new:
        for kind in ("results", "feedback", "staff"):
            shutil.copytree(book.folder / kind, new.folder / kind)
        (new.folder / "results/mine.json").write_text("{}")
        write_outputs(new)
        assert [name for name in outputs(new) if "/" in name] == ["results/mine.json"]


def test_names_stay_text_and_files_stay_in_their_folder(book):
    hand_in(book, Author("../../x", "=1+1"))
    hand_in(book, Author("007", "<b>\x07bold"))
    write_outputs(book)
    assert [row["name"] for row in table(book)] == ["<b>\x07bold", "'=1+1"]
    sheet = load_workbook(book.folder / "grades.xlsx").active
    assert [(c.value, c.data_type) for c in (sheet["A2"], sheet["B3"])] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert len(list(book.folder.glob("feedback/*.html"))) == 2
    assert all("<b>\x07" not in page.read_text("utf-8") for page in book.folder.rglob("*.html"))


def test_a_file_that_excel_holds_is_named_and_the_rest_is_written(book, monkeypatch):
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    hand_in(book, "a")
    with pytest.raises(UserError, match=r"grades\.csv is open in another program"):
        write_outputs(book)
    assert {"grades.xlsx", "index.html", "feedback/a.html"} <= set(outputs(book))
    assert not list(book.folder.glob(".partial*"))


def test_a_page_that_cannot_be_drawn_spares_the_others_and_is_tried_again(book, monkeypatch):
    hand_in(book, "a")
    hand_in(book, "b")
    with monkeypatch.context() as patch:
        patch.setattr(feedback, "student_page", lambda _, grade: {"b": "page"}[grade.student.id])
        with pytest.raises(GraderFault, match=r"a\.html"):
            write_outputs(book)
    assert len(table(book)) == 2 and "feedback/b.html" in outputs(book)
    assert "feedback/a.html" in rewritten(book)


def test_a_comparison_says_whose_grade_moved_and_why(book, tmp_path):
    for student in ("same", "check", "mark", "left"):
        hand_in(book, student)
    with Gradebook.for_grading(tmp_path / "new", rubric()) as new:
        hand_in(new, "same")
        hand_in(new, "check", outcome=result("sorts"))
        hand_in(new, "mark", content=b"other")
        decide(new, "mark", [SetPoints(5, "essay")], by="ada", reason="why")
        assert [str(move) for move in compare(book, new)] == [
            "check: 100 → 40; code 80 → 20 (sorts now fails)",
            "mark: 100 → 85; another hand-in; essay 20 → 5 (set by staff)",
            "left: 100 → none; not in the new gradebook",
        ]


def test_a_forgotten_person_is_in_no_byte_of_the_folder_and_their_partner_keeps_the_grade(book):
    person = Author("zq4821", "Zqelda Zqmith")
    hand_in(book, person, content=b"zq's own draft " * 9000, outcome=result(extracts={"zq4": {}}))
    doubt = Review(msg("intake.unknown", who=person.name))
    hand_in(book, "b", person, content=b"joint", origin=Origin(prefix="Zqelda Zqmith_1"))
    hand_in(book, "b", person, content=b"joint 2", reviews=(doubt,))
    decide(book, person.id, [Comment("Dear Zqelda")], by="ada", team=False)
    record_sent(book, "lms", book.grades())
    book.put_blob("roster", b"zq4821;Zqelda")
    book.query("CREATE TABLE launches (student REFERENCES people ON DELETE CASCADE, mail)")
    book.query("INSERT INTO launches VALUES (?, 'zqelda@example.org')", person.id)
    write_outputs(book)
    sheet = load_workbook(book.folder / "grades.xlsx")
    sheet.active["Z2"] = "my own note"
    sheet.save(book.folder / "grades.xlsx")
    (book.folder / "similarity.html").write_text(person.name)

    assert forget(book, person) == ["b"]

    assert scores(book) == {"b": 100}
    assert book.files(book.attempts_of("b")[0]) == {"a.py": b"joint"}
    assert len(list(book.folder.glob("*.xlsx"))) == 2
    for path in filter(Path.is_file, book.folder.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".xlsx":
            content = str([list(sheet.values) for sheet in load_workbook(path)]).encode()
        for trace in (b"zq4821", b"zqelda", b"zqmith", b"own draft"):
            assert trace not in content.lower() + path.name.encode(), path


def test_the_commands_on_the_pages_follow_a_copy_of_the_folder(book, tmp_path):
    hand_in(book, "a", outcome=result(reviews=[Review(msg("tie"))]))
    write_outputs(book)
    shutil.copytree(book.folder, tmp_path / "moved")
    with Gradebook.open(tmp_path / "moved") as copy:
        write_outputs(copy)
    for page in ("index.html", "staff/a.html"):
        assert "moved a --close tie" in (copy.folder / page).read_text("utf-8")
