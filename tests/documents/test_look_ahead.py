"""Where there is no OCR, as in a kit, pictures are read while the code is being checked."""

import pytest

from grader.documents import Kind, Words, gallery, limits, read_documents, sort_figures
from grader.documents.capped import Budget
from tests.support.pictures import png, titled_plots

KINDS = {"surface": Kind(Words("surface")), "curve": Kind(Words("curve"))}


@pytest.fixture
def files():
    surface, curve, *_ = titled_plots()
    return {"surface.png": png(surface), "curve.png": png(curve), "notes.py": b""}


@pytest.fixture
def read(monkeypatch):
    """The names of the files that the reader has been given."""
    names, run = [], Budget.run
    monkeypatch.setattr(Budget, "run", lambda *given: names.append(given[2]) or run(*given))
    monkeypatch.setattr(gallery, "_remembered", {})
    monkeypatch.setattr(gallery, "AHEAD", None)  # no short limit, which a busy machine would reach
    monkeypatch.setattr(limits, "HAS_OCR", False)
    return names


def sorted_from(files):
    return sort_figures(read_documents(files, {}).figures, (), KINDS)


def test_each_picture_is_read_once_and_gives_the_same_gallery(files, read):
    alone = sorted_from(files)
    assert sorted(read) == ["curve.png", "surface.png"] and alone.shown.keys() == KINDS.keys()
    gallery._remembered.clear()
    gallery.look_ahead(files)
    read.clear()
    assert sorted_from(files) == alone and read == []


def test_a_damaged_picture_is_still_reported(files, read):
    files["curve.png"] = files["curve.png"][:100]
    gallery.look_ahead(files)
    assert [message.args["file"] for message in sorted_from(files).unread] == ["curve.png"]


def test_with_ocr_nothing_is_read_ahead(files, read, monkeypatch):
    monkeypatch.setattr(limits, "HAS_OCR", True)
    gallery.look_ahead(files)
    assert read == []
