"""Classes with written work to mark, and a desk on them."""

import io
import re
import threading
import zipfile
from contextlib import contextmanager
from xml.sax.saxutils import escape

import msgspec
from starlette.testclient import TestClient

from grader.gradebook import Gradebook
from grader.results import CheckInfo, Outcome, Quote, Result, Rubric, msg
from grader.server.app import create_app
from grader.server.config import desk_config
from grader.server.run import open_desk
from grader.server.sessions import Identity
from grader.server.site import Site
from grader.settings import Settings, Text
from tests.support.gradebooks import hand_in
from tests.support.pictures import pdf_of
from tests.support.servers import write_assignment

PART = """
[parts.questions]
title = { en = "Questions", fr = "Questions" }
points = 20
mode = "suggested"
"""
CHECKS = '''
from grader.judge import check, fail, msg, show
from grader.results import Quote


def answered(hand_in, word):
    for document in hand_in.documents.documents:
        for sentence in document.sentences:
            if word in sentence.text:
                at = sentence.place
                label = msg("class.page")
                place = {"page": at.page, "cell": at.cell, "paragraph": at.paragraph}
                return show(Quote(label, sentence.text, sentence.file, **place))
    fail(msg("scoring.missing"))


@check(part="questions", points=1, fr="L’ordre des termes.")
def test_order(hand_in):
    """The order of the terms."""
    answered(hand_in, "order")


@check(part="questions", points=1, fr="Le rôle de zéro.")
def test_zero(hand_in):
    """What zero does."""
    answered(hand_in, "zero")
'''
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_lab(folder):
    """The lab of sums, with two questions of 10 points each. It is out of 120."""
    return write_assignment(folder, PART, {"hidden/test_questions.py": CHECKS})


def report_in(kind, paragraphs):
    """A report's file name and content, in one of `FORMATS`."""
    text = "\n\n".join(paragraphs)
    if kind == "docx":
        body = "".join(f"<w:p><w:r><w:t>{escape(p)}</w:t></w:r></w:p>" for p in paragraphs)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            document = f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
            archive.writestr("word/document.xml", document)
        return {"report.docx": packed.getvalue()}
    if kind == "pdf":
        return {"report.pdf": pdf_of(text)}
    if kind == "ipynb":
        cells = [{"cell_type": "markdown", "metadata": {}, "source": p} for p in paragraphs]
        book = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return {"report.ipynb": msgspec.json.encode(book)}
    text = rf"\begin{{document}}{text}\end{{document}}" if kind == "tex" else text
    return {f"report.{kind}": text.encode()}


FORMATS = ("md", "pdf", "docx", "ipynb", "tex", "txt")


def questions_book(folder, answers, questions=1):
    """A gradebook in which each question is worth 2 points, filled without judging anything.

    `answers` gives a student, or a tuple of them, their answer to each question, or None.
    """
    part = {"title": {"en": "Questions"}, "points": 2 * questions, "mode": "suggested"}
    table = {"name": "quiz", "title": {"en": "Quiz"}, "parts": {"questions": part}}
    checks = tuple(
        CheckInfo(f"q{n}", "questions", 1, Text(en=f"Question {n}."), False)
        for n in range(questions)
    )
    book = Gradebook.for_grading(folder, Rubric(msgspec.convert(table, Settings), checks, {}, {}))
    with book.transaction():
        for team, texts in answers.items():
            outcomes = tuple(map(_outcome, checks, texts))
            members = team if isinstance(team, tuple) else (team,)
            hand_in(book, *members, outcome=Result(("questions",), outcomes))
    return book


def _outcome(check, text):
    if text is None:
        return Outcome(check.id, "failed")
    return Outcome(check.id, "passed", 1.0, exhibits=(Quote(msg("answer"), text, "report.md"),))


@contextmanager
def desk_app(book):
    """Gives a function that signs a marker in. It has no socket, and nothing runs beside it."""
    site = Site(book, desk_config("http://testserver"))
    app = create_app(site, desk_only=True)

    def marker(name="Ada", **rights):
        client = TestClient(app, follow_redirects=False)
        client.get(app.state.staff_login.link_for(Identity(name, name, "staff", **rights)))
        csrf = re.search(r'name="csrf" value="(.+?)"', client.get("/review").text)[1]
        client.submit = lambda path, **fields: client.post(path, data={"csrf": csrf, **fields})
        client.csrf = csrf
        return client

    try:
        yield marker
    finally:
        site.viewer.close()
        site.views.close()


@contextmanager
def reviewing(folder):
    """The server of `grader review`. Its `link` signs a marker in."""
    with open_desk(folder, "none") as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        server.link = lambda name, language=None: server.app.state.staff_login.link_for(
            Identity(name, name, "staff", language=language)
        )
        try:
            yield server
        finally:
            server.stop()
            thread.join()
