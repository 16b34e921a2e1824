"""An LMS that the grader has never heard of, added as one folder."""

import sys

import pytest

import grader.lms
from grader.intake import enrol, read_input
from grader.results import Author
from tests.support.packaging import write_folder

FOLDER = {
    "slate/__init__.py": b'TITLE = "Slate"',
    "slate/download.py": b"""
import re

from grader.intake.downloads import DownloadFormat, Piece
from grader.results import Origin

def parse(path):
    found = re.fullmatch(r"slate~([0-9]+)~([^/]+)/(.*)", path)
    return found and Piece(*found.groups(), Origin(number=found[1], name=found[2]))

DOWNLOAD = DownloadFormat(parse=parse)
""",
    "slate/roster.py": b"""
from grader.intake.roster import RosterFormat, person_in

ROSTER = RosterFormat(
    recognises=lambda table: "Slate key" in table.header,
    person=lambda table, row: person_in(table, row, [table.header.index("Slate key")]),
    has_download_numbers=True,
)
""",
}


@pytest.fixture
def slate(tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "lms", FOLDER)
    monkeypatch.setattr(grader.lms, "__path__", [*grader.lms.__path__, str(folder)])
    yield
    for name in [name for name in sys.modules if name.startswith("grader.lms.slate")]:
        del sys.modules[name]


def test_its_download_and_its_roster_are_read_with_no_other_change(slate, tmp_path):
    download = write_folder(tmp_path / "class", {"slate~7~Ann/tp.py": b"1"})
    write_folder(tmp_path, {"list.csv": b"name,Slate key\nAnn Roux,7\nAnn Roux,8\n"})
    found = enrol(read_input(download), tmp_path / "list.csv", None)
    [entry] = found.entries
    assert (entry.submission.origin.lms, entry.read()) == ("slate", {"tp.py": b"1"})
    assert entry.submission.authors == (Author("7", "Ann Roux"),)
    assert found.missing == [Author("8", "Ann Roux")]
