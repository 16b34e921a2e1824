"""The bundled assignments use only what any author can read of, so their copies keep working."""

import ast
import re
from pathlib import Path

import pytest

from grader.assignment.folders import bundled_names
from grader.support.paths import bundled

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {
    "grader.judge": "authors.md",
    "grader.documents": "reports.md",
    "grader.loading": "code-loading.md",
}
"""The modules that an author may import, and the page that documents each."""


def imports_of(lab):
    for file in sorted((bundled("assignments") / lab).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield from ((file, node.module or "", each.name) for each in node.names)
            elif isinstance(node, ast.Import):
                yield from ((file, each.name, "*") for each in node.names)


def is_documented(module, name):
    if module not in PAGES or name == "*":
        return False
    code = re.findall(r"`+([^`]+)`+", (DOCS / PAGES[module]).read_text("utf-8"))
    return any(re.search(rf"\b{name}\b", piece) for piece in code)


@pytest.mark.parametrize("lab", bundled_names())
def test_a_bundled_assignment_imports_only_documented_names(lab):
    ours = [each for each in imports_of(lab) if each[1].startswith("grader")]
    assert ours
    assert [f"{f.name}: {m}.{name}" for f, m, name in ours if not is_documented(m, name)] == []


def test_the_authors_page_leads_to_each_module():
    page = (DOCS / "authors.md").read_text("utf-8")
    assert [name for name in PAGES.values() if name != "authors.md" and name not in page] == []
