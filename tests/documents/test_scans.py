"""Scanned pages, and files that only look like them."""

import io
from functools import cache

import pytest
from PIL import Image

from grader.documents import limits, read_documents
from grader.documents.pictures import look_at_picture
from tests.support.pictures import pdf_of, png, saved_as, scanned, titled_plots

SENTENCE = (
    "Sur les deux lunes, notre réseau atteint 97 % en test, alors que le perceptron simple "
    "reste à 85 % quel que soit le pas choisi."
)


@cache
def page():
    text = f"Résultats\n\n{SENTENCE}\n\n{SENTENCE.replace('lunes', 'spirales')}\n\n{SENTENCE[:60]}."
    return scanned(pdf_of(text, [png(titled_plots()[1])]))[0]


def causes(documents):
    return [message.args["cause"].id.rpartition(".")[2] for message in documents.unread]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), [("tp.pdf", "PDF"), ("Rapport p1.jpg", "JPEG")])
def test_a_scanned_page_gives_its_sentences_and_its_plot(name, kind):
    read = read_documents({name: saved_as(kind, page())}, {})
    assert [note.id for note in read.findings.notes] == ["documents.read-by-ocr"]
    (document,) = read.documents
    assert [paragraph.text for paragraph in document.paragraphs[:2]] == ["Résultats", SENTENCE]
    (figure,) = read.figures
    assert {"Époque", "Erreur quadratique"} <= set(look_at_picture(figure.data).labels)
    assert figure.place.box == pytest.approx((0.2, 0.63, 0.75, 0.92), abs=0.04)


def test_pages_past_the_limit_are_named_and_the_others_are_read(monkeypatch):
    monkeypatch.setattr(limits, "SCANS", 1)
    read = read_documents({"tp.pdf": saved_as("PDF", page(), page())}, {})
    assert (causes(read), read.prose["tp.pdf"].count(SENTENCE)) == (["scans"], 1)


def test_a_page_that_is_upside_down_is_left_to_a_person():
    read = read_documents({"tp.pdf": saved_as("PDF", page().rotate(180))}, {})
    assert (causes(read), read.prose) == (["scanned"], {})


def test_a_pdf_with_few_words_is_read():
    read = read_documents({"tp.pdf": pdf_of("XOR marche.")}, {})
    assert (read.unread, read.documents[0].paragraphs[0].text) == ((), "XOR marche.")


def test_a_pdf_whose_pages_are_pictures_of_plots_is_no_scan():
    plots = [Image.open(io.BytesIO(png(figure))).convert("RGB") for figure in titled_plots()[:2]]
    read = read_documents({"tp.pdf": saved_as("PDF", *plots)}, {})
    assert (read.findings.notes, [figure.place.page for figure in read.figures]) == ((), [1, 2])


def test_without_ocr_the_student_is_told_that_the_grader_will_read_it(monkeypatch):
    monkeypatch.setattr(limits, "HAS_OCR", False)
    assert causes(read_documents({"tp.pdf": saved_as("PDF", page())}, {})) == ["no-ocr"]
