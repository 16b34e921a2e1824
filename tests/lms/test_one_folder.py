"""All that is particular to an LMS is in its folder, so that one more folder adds one."""

import ast
import re
import sys
from pathlib import Path

import pytest

import grader.lms
from grader import systems
from grader.assignment import load_assignment
from grader.pipeline.workers import local_workers
from tests.support.assignments import SQUARES, write_tiny
from tests.support.courses import Course
from tests.support.exports import Evening
from tests.support.packaging import write_folder
from tests.support.stand_ins import Site, as_json

SLATE = {
    "__init__.py": 'TITLE = "Slate"',
    "roster.py": """
from grader.intake.roster import RosterFormat, person_in

ROSTER = RosterFormat(
    recognises=lambda table: "Slate key" in table.header,
    person=lambda table, row: person_in(table, row, [0]),
)
""",
    "grade_file.py": """
from decimal import Decimal

from grader.delivery.export.grade_file import GradeColumn, GradeFile, as_csv, with_points

def fill(table, column, filled):
    return "txt", as_csv(table, [0, column.at], (with_points(column, f) for f in filled)).encode()

GRADE_FILE = GradeFile(
    how_to_get="press Chalk",
    columns=lambda table: [GradeColumn(2, table.header[2], Decimal(10))],
    fill=fill,
    steps=lambda roster, grades, feedback: [f"Chalk up {grades}."],
)
""",
    "api.py": """
from datetime import UTC, datetime
from decimal import Decimal

from grader.delivery.sync.api import Api, LmsClass, Standing, Terms, LmsVersion, LmsWork
from grader.results import Author

FIRST = LmsVersion(1, "first")

class Slate:
    name, title, adds_comments, grades_each_attempt = "slate", "Slate", False, False

    def __init__(self, site, board):
        self.site, self.address = site, f"{site.address}boards/{board}"

    def board(self):
        return self.site.request("GET", self.address).parse(dict)

    def terms(self):
        return Terms("Lab", Decimal(10), takes_pages=False)

    def roll(self, history):
        board, time = self.board(), datetime(2030, 1, 1, tzinfo=UTC)
        texts = {id: {"work.py": row["work"].encode()} for id, row in board.items()}
        works = [LmsWork({id: FIRST}, time, (), texts[id], None) for id in board]
        return LmsClass({id: Author(id) for id in board}, works)

    def due(self, work):
        return None

    def restore_names(self, files):
        return files

    def standing(self, student, number):
        row = self.board()[student]
        return Standing(current=FIRST, points=row["points"], blank=row["points"] is None)

    def graded_with(self, student):
        return ()

    def post(self, posting):
        form = {"student": posting.student, "points": posting.points}
        self.site.request("POST", self.address, form=form, repeatable=False).check()

def locate(url):
    return ("", (url.path[8:],)) if url.path.startswith("/boards/") else None

API = Api("https://SITE/boards/N", locate, Slate, bearer=True)
""",
}


class SlateSite(Site):
    variable, token = "GRADER_SLATE_TOKEN", "chalk"

    def answer(self, request):
        assert request.headers["Authorization"] == "Bearer chalk"
        if request.method == "POST":
            self.board[request.form["student"]]["points"] = float(request.form["points"])
        return as_json(self.board)


@pytest.fixture
def slate(tmp_path, monkeypatch):
    files = {f"slate/{name}": text.encode() for name, text in SLATE.items()}
    folder = write_folder(tmp_path / "lms", files)
    monkeypatch.setattr(grader.lms, "__path__", [*grader.lms.__path__, str(folder)])
    sys.modules.pop("grader.cli.export", None)  # which lists the systems as it is imported
    yield
    for name in list(sys.modules):
        if name.startswith(("grader.lms.slate", "grader.cli.export")):
            del sys.modules[name]


def test_a_new_folders_grade_file_is_filled_under_the_same_rules(slate, tmp_path):
    evening = Evening(tmp_path)
    evening.grade({"ann/tp.py": b"work = 1", "bob/tp.py": b"work = 0"})
    said = evening.export("slate", b"Slate key,name,Sums\nann,Ann,\nbob,Bob,4\n")
    assert evening.grades == b"Slate key,Sums\r\nann,9.3\r\n"
    assert "Slate has a grade that is not from here" in said and "Chalk up slate-grades" in said


def test_a_new_folders_api_is_synced_under_the_same_rules(slate, tmp_path, monkeypatch):
    assignment = load_assignment(write_tiny(tmp_path / "tiny"))
    with SlateSite() as site, local_workers(assignment, "none", 1) as workers:
        site.page = f"{site.url}/boards/3"
        site.board = {id: {"work": SQUARES, "points": p} for id, p in (("ann", None), ("bob", 4))}
        course = Course(site, workers, tmp_path, monkeypatch)
        course.sync(rounds=2)
    assert [row["points"] for row in site.board.values()] == [6, 4]
    assert sum(request.method == "POST" for request in site.requests) == 1
    assert "a person graded it in Slate (1): bob" in course.said


def test_no_code_outside_their_folders_names_an_lms():
    """Sentences may: they are help, messages and docstrings."""
    named = re.compile("|".join(systems.titles()), re.IGNORECASE)
    root, found = Path(grader.__file__).parent, []
    for path in root.rglob("*.py"):
        if not path.is_relative_to(root / "lms") and named.search(
            source := path.read_text("utf-8")
        ):
            for node in ast.walk(ast.parse(source)):
                words = (value for _, value in ast.iter_fields(node) if isinstance(value, str))
                found += [(path.name, w) for w in words if named.search(w) and " " not in w]
    assert found == [("draft.py", "canvas")]  # the HTML element
