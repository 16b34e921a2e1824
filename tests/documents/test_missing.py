import pytest

from grader.documents import read_documents
from tests.support.kits import RIGHT

PICTURES = {"figures/xor.png": RIGHT["figures/learning_curves.png"]}


def missing(name, text, handouts=None):
    findings = read_documents(PICTURES | {name: text.encode()}, handouts or {}).findings
    assert not findings.reviews
    return [path for note in findings.notes for path in note.args["files"]]


@pytest.mark.parametrize("path", ["../images/a é.png", "figure/poids.png", "https://a.test/b.png"])
@pytest.mark.parametrize(
    ("name", "form"),
    [("a.md", "![Loss](%s)"), ("a.html", '<img src="%s">'), ("a.tex", r"\includegraphics{%s}")],
)
def test_a_picture_that_is_not_handed_in_is_named(name, form, path):
    assert missing(name, form % path) == [path]


@pytest.mark.parametrize("path", ["figures/xor.png", "../XOR", "https://a.test/colab-badge.svg"])
def test_a_picture_that_is_found_or_a_badge_is_not(path):
    assert missing("a.md", f"![Loss]({path})") == []


def test_nor_is_the_handouts_own():
    assert missing("a.md", "Mine.\n\n![](logo.png)", {"sheet.md": b"![](logo.png)"}) == []
