"""docs/results.md is a contract for programs, so it lists exactly what the files hold."""

import json
import re
from pathlib import Path

from grader.outputs import write_outputs
from tests.support.gradebooks import hand_in

PAGE = Path(__file__).parents[2] / "docs/results.md"


def test_each_field_of_the_outputs_is_described_under_its_own_file(book):
    hand_in(book, "ann")
    write_outputs(book)
    sections = dict(part.split("\n", 1) for part in PAGE.read_text("utf-8").split("\n## "))

    def rows_of(file):
        cells = re.findall(r"^\| (.*?) \|", sections[file], re.MULTILINE)
        return set(re.findall(r"`(\w+)`", " ".join(cells)))

    result = json.loads((book.folder / "results/ann.json").read_bytes())
    headings = (book.folder / "grades.csv").read_text("utf-8").splitlines()[0].split(",")
    assert rows_of("results/*.json") == set(result)
    assert rows_of("grades.csv") == set(headings) - set(result["parts"])
    assert [
        key for key in result["checks"][0] if f"`{key}`" not in sections["results/*.json"]
    ] == []
