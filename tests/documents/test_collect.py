import io
import socket
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from grader.documents import limits, read_documents
from grader.documents.formats import READERS
from grader.errors import UserError
from grader.results import msg
from tests.support.pictures import saved_as
from tests.support.reports import plot

SENTENCE = "Nous avons mesuré la durée de l’été à Besançon."
SECRET = "This sentence is in a file outside the hand-in."


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html", "a.tex"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_any_usual_encoding(name, encoding):
    data = SENTENCE.replace(" de ", " de\r\n").encode(encoding)
    assert read_documents({name: data}, {}).prose == {name: SENTENCE}


def test_a_latex_comment_ends_at_any_kind_of_line_end():
    assert read_documents({"a.tex": f"% note\r{SENTENCE}".encode()}, {}).prose == {
        "a.tex": SENTENCE
    }


def test_a_failed_export_is_damaged_but_an_empty_text_is_only_empty():
    files = dict.fromkeys(["a.pdf", "a.md", "a.txt", "a.html", "a.png"], b"")
    documents = read_documents(files | {"b.md": plot(1)}, {"__init__.py": b""})
    assert [unread.args["file"] for unread in documents.unread] == ["a.pdf", "b.md"]


def test_nothing_outside_the_hand_in_is_opened_or_fetched(tmp_path):
    (tmp_path / "secret.tex").write_text(SECRET)
    (tmp_path / "secret.png").write_bytes(plot(1))
    text, picture = (tmp_path / "secret.tex").as_uri(), (tmp_path / "secret.png").as_uri()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = f"http://127.0.0.1:{listener.getsockname()[1]}/a.png"
        entity = f'<!DOCTYPE d SYSTEM "{web}" [<!ENTITY e SYSTEM "{text}">]>'
        odf = "urn:oasis:names:tc:opendocument:xmlns"
        office = "http://schemas.openxmlformats.org"
        odt = {
            "META-INF/manifest.xml": "<m/>",
            "content.xml": f'{entity}<d xmlns:o="{odf}:office:1.0" xmlns:t="{odf}:text:1.0" '
            'xmlns:x="http://www.w3.org/1999/xlink"><o:body>'
            f'<t:p>{SENTENCE} &e;</t:p><t:p><image x:href="{picture}"/></t:p></o:body></d>',
        }
        docx = {
            "word/document.xml": f'<w:document xmlns:w="{office}/wordprocessingml/2006/main" '
            f'xmlns:r="{office}/officeDocument/2006/relationships" '
            f'xmlns:v="urn:schemas-microsoft-com:vml"><w:body><w:p><w:r><w:t>{SENTENCE}</w:t>'
            '<w:pict><v:imagedata r:id="r1"/></w:pict></w:r></w:p></w:body></w:document>',
            "word/_rels/document.xml.rels": f'<Relationships xmlns="{office}/package/2006/'
            f'relationships"><Relationship Id="r1" Type="image" Target="{picture}" '
            'TargetMode="External"/></Relationships>',
        }
        files = {
            "a.md": f"{SENTENCE}\n\n![a]({picture}) ![b]({web})".encode(),
            "a.html": f'{entity}<p>{SENTENCE} &e;<img src="{web}"><iframe src="{text}">'.encode(),
            "a.tex": f"{SENTENCE}\n\\input{{{tmp_path.as_posix()}/secret}}".encode(),
            "a.odt": zipped(odt),
            "a.docx": zipped(docx),
            "b.docx": zipped({"word/document.xml": entity + docx["word/document.xml"]}),
        }
        documents = read_documents(files, {})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {"a.md", "a.html", "a.tex", "a.odt"} <= documents.prose.keys()
    assert SECRET not in repr(documents)
    assert documents.figures == ()


def test_latex_includes_are_followed_inside_the_hand_in_and_only_once():
    files = {
        "doc/main.tex": rb"\documentclass{article}\begin{document}\section{One}"
        b"\n% \\input{parts/b}\n"
        rb"\input{parts/A}\section{Two}\include{parts/b.tex}\end{document}",
        "doc/parts/a.tex": rb"We wrote this first. \input{parts/a}\input{main}",
        "doc/parts/b.tex": b"We wrote this last.",
    }
    (document,) = read_documents(files, {}).documents
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts == ["One", "We wrote this first.", "Two", "We wrote this last."]


def test_what_a_reader_would_not_see_is_not_prose():
    hidden = f'<!-- {SECRET} -->\n\n<p style="display:none">{SECRET}</p>\n\n```\n{SECRET}\n```'
    page = f'<head><meta name="generator" content="mlp-grader"></head><p>{SECRET}'
    files = {
        "a.md": hidden.encode(),
        "feedback.html": page.encode(),
        "LICENSE.txt": SECRET.encode(),
    }
    assert read_documents(files, {}).prose == {}


def test_logs_and_data_are_neither_prose_nor_a_doubt():
    log = "".join(f"Epoch {n} - the loss is {1 / n:.4f}\n" for n in range(1, 40_000))
    data = "".join(f"{n},{-n / 7},{n % 5}\n" for n in range(50_000))
    documents = read_documents({"log.txt": log.encode(), "data.txt": data.encode()}, {})
    assert (documents.prose, documents.unread) == ({}, ())


def test_a_format_that_is_not_read_is_named():
    (unread,) = read_documents({"rapport.doc": b"x", "model.npz": b"x"}, {}).unread
    assert (unread.args["file"], unread.args["cause"].id) == (
        "rapport.doc",
        "documents.cause.format",
    )


def test_a_handout_that_cannot_be_read_is_the_instructors_to_fix():
    with pytest.raises(UserError, match=r"sheet\.pdf cannot be read \(damaged\)"):
        read_documents({}, {"sheet.pdf": b"x"})


def test_hashes_recognise_a_sheet_without_holding_its_words(tmp_path):
    (tmp_path / "sheet.txt").write_text(SENTENCE, "utf-8")
    command = [sys.executable, "-m", "grader.documents", "sheet.txt", "sheet.ngrams"]
    subprocess.run(command, cwd=tmp_path, check=True)
    hashes = (tmp_path / "sheet.ngrams").read_bytes()
    assert set(hashes) <= set(b"0123456789abcdef \n")
    files = {"a.md": f"**{SENTENCE.upper()}** {SECRET}".encode()}
    assert read_documents(files, {"sheet.ngrams": hashes}).prose == {"a.md": SECRET}


PIECES = [
    "#",
    "\n",
    "\n\n",
    "**",
    "![",
    "](",
    ")",
    "<",
    "p>",
    "{",
    "}",
    "\\section",
    "\\item",
    '"""',
]
PIECES += ["1.", "Intro", " ", "|", "$", "\\begin{enumerate}", "def f(", "plt.plot(", ".png'"]
PIECES += ["%", '"""']


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40), st.binary(max_size=9))
def test_any_bytes_give_a_model_and_always_the_same(pieces, noise):
    files = {f"readme{suffix}": "".join(pieces).encode() for suffix in READERS}
    files |= {f"noise{suffix}": noise for suffix in READERS}
    documents = read_documents(files, {})
    assert documents == read_documents(dict(reversed(files.items())), {})
    assert not {"readme.md", "readme.txt", "readme.html"} & {
        m.args["file"] for m in documents.unread
    }


def test_a_report_named_after_a_degree_is_no_licence():
    names = ["Licence3_TP2.md", "Licence 3 - rapport.txt", "LICENSE-MIT.txt", "licence.md"]
    documents = read_documents(dict.fromkeys(names, SENTENCE.encode()), {})
    assert documents.prose.keys() == set(names[:2])


def test_a_report_in_an_unknown_format_is_named_unless_another_is_read():
    files = {"Rapport TP2.url": b"x", "rapport.png": plot(1), "a.py": b"# A remark", "b.bin": b"x"}
    assert [each.args["file"] for each in read_documents(files, {}).unread] == ["Rapport TP2.url"]
    assert read_documents(files | {"a.md": SENTENCE.encode()}, {}).unread == ()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "```markdown\n# One\n\n{}\n```\n"),
        ("a.md", "```python\nx = 1\n\n# One\n\n{}"),
        ("a.md", "- item\n  ~~~\n  x = 1\n\n  {}\n"),
        ("a.tex", "\\begin{{document}}\n% \\end{{document}}\n{}\n\\end{{document}}"),
        ("a.tex", "  %\\begin{{verbatim}}\n{}"),
    ],
)
def test_a_slip_of_markup_hides_no_text(name, text):
    assert read_documents({name: text.format(SENTENCE).encode()}, {}).prose == {name: SENTENCE}


@pytest.mark.parametrize("name", ["tp.py.txt", "TP.PY.TXT", "code.txt"])
def test_code_saved_as_text_is_code_and_no_report(name):
    read = read_documents({name: f'def f():\n    """{SENTENCE}"""\n'.encode()}, {})
    assert (read.prose, [document.comments for document in read.documents]) == ({}, [True])


def test_a_report_that_quotes_code_is_still_a_report():
    text = f"{SENTENCE}\n\ndef f():\n    return 1\n"
    assert SENTENCE in read_documents({"a.txt": text.encode()}, {}).prose["a.txt"]


def test_paragraphs_in_one_cell_of_a_table_stay_apart():
    page = "<table><tr><td><p>Un</p><p>Deux</p></td></tr><tr><td><p>XOR</p></td><td><p>4/4</p>"
    (document,) = read_documents({"a.html": page.encode()}, {}).documents
    assert [paragraph.text for paragraph in document.paragraphs] == ["Un", "Deux", "XOR 4/4"]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("BYTES", 9, "bytes"), ("DOCUMENTS", 1, "documents"), ("ALL_CHARACTERS", 9, "all-characters")],
)
def test_a_file_past_a_limit_is_told_which_one(monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    unread = read_documents(dict.fromkeys(("a.md", "b.md"), SENTENCE.encode()), {}).unread
    assert (unread[-1].args["file"], unread[-1].args["cause"]) == ("b.md", limits.CAUSES[cause])


def test_a_pdf_of_too_many_pages_is_told_so():
    pages = [Image.new("1", (9, 9))] * (limits.PAGES + 1)
    (unread,) = read_documents({"a.pdf": saved_as("PDF", *pages)}, {}).unread
    assert unread.args["cause"] == msg("documents.cause.pages", limit=300)
