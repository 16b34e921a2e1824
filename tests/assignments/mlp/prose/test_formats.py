"""The same report gets the same points in files that pandoc and LibreOffice really write."""

import re
import subprocess

import pytest

from grader.assignment import load_assignment, read_folder
from grader.documents.formats import read_blocks
from tests.support.needs import require
from tests.support.office import save_as
from tests.support.reports import (
    EARLIER_LAB,
    FRENCH,
    FRENCH_ANSWERS,
    TERSE_ENGLISH,
    judged,
    report,
    whole_hand_in,
)

LAB = load_assignment("mlp")
MODEL = read_folder(LAB.reference)
OUTLINE = "".join(f"{number}. {title}\n" for number, title in enumerate(FRENCH, 1))
SOURCES = {
    "whole": whole_hand_in()["rapport.md"].decode(),
    "model": MODEL["REPORT.md"].decode(),
    "terse": TERSE_ENGLISH,
    "bold": f"{OUTLINE}\n{report('**{title}**')}{FRENCH_ANSWERS}",
    "bare": report("{title}"),
    "partial": EARLIER_LAB + "\n# TP 2\n\n" + report(sections=dict([*FRENCH.items()][1:3])),
    "template": LAB.starter["REPORT.md"].decode(),
}
PICTURES = {name: data for name, data in (whole_hand_in() | MODEL).items() if name.endswith(".png")}
BY_PANDOC = {
    "docx": [],
    "odt": [],
    "html": ["--self-contained", "--metadata=pagetitle:-"],
    "tex": [],
    "ipynb": [],
    "txt": ["--to=plain"],
}
BY_LIBREOFFICE = {"writer.pdf": "docx", "writer.docx": "odt", "writer.odt": "docx"}
LOCKED = ("locked.pdf", "locked.docx", "locked.odt")
MARKDOWN = "markdown+lists_without_preceding_blankline-blank_before_header"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    require("pandoc", "soffice")
    folder = tmp_path_factory.mktemp("formats")
    for name, data in PICTURES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    for name, text in SOURCES.items():
        for suffix, options in BY_PANDOC.items():
            command = ["pandoc", "-s", "-f", MARKDOWN, "-o", f"{name}.{suffix}", *options]
            subprocess.run(
                command, input=text.encode(), cwd=folder, check=True, capture_output=True
            )
    conversions = [
        (f"{name}.{source}", f"{name}.{target}", "")
        for name in SOURCES
        for target, source in BY_LIBREOFFICE.items()
    ]
    save_as(folder, conversions + [("terse.odt", name, "open sesame") for name in LOCKED])
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [*BY_PANDOC, *BY_LIBREOFFICE])
@pytest.mark.parametrize("name", SOURCES)
def test_the_same_report_gets_the_same_points_in_every_format(folder, name, suffix):
    linked = {path: data for path, data in PICTURES.items() if path in SOURCES[name]}
    expected = judged({"report.md": SOURCES[name], **linked})
    # Every other format must carry its pictures inside it.
    files = {f"report.{suffix}": (folder / f"{name}.{suffix}").read_bytes()}
    found = judged(files | linked if suffix == "tex" else files)
    if suffix == "txt":
        assert found.points[:2] == expected.points[:2]
    else:
        assert (found.lost, found.points) == (expected.lost, expected.points)
    assert not found.reviews


def by_pandoc(text, suffix):
    require("pandoc")
    command = ["pandoc", "-t", {"tex": "latex"}.get(suffix, suffix), "-o", "-"]
    written = subprocess.run(command, input=text.encode(), check=True, capture_output=True)
    return {f"report.{suffix}": written.stdout}


@pytest.mark.parametrize("suffix", ["docx", "odt", "tex"])
def test_answers_keep_their_numbers_when_paragraphs_interrupt_the_list(suffix):
    text = report() + re.sub(r"(?m)^\d\. .*", r"\g<0>\n\nVoilà.\n", FRENCH_ANSWERS)
    assert judged(by_pandoc(text, suffix)).questions == 5


def test_a_list_that_the_word_processor_continues_keeps_counting(tmp_path):
    require("soffice")
    item = '<text:list text:style-name="L" text:continue-numbering="true"><text:list-item>'
    item += "<text:p>Item</text:p></text:list-item></text:list><text:p>Aside</text:p>"
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style")
    )
    (tmp_path / "list.fodt").write_text(
        f'<?xml version="1.0"?><office:document {" ".join(spaces)} '
        'office:mimetype="application/vnd.oasis.opendocument.text"><office:automatic-styles>'
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1" '
        'style:num-format="1"/></text:list-style></office:automatic-styles>'
        f"<office:body><office:text>{item * 3}</office:text></office:body></office:document>"
    )
    names = ("list.odt", "list.docx")
    save_as(tmp_path, [("list.fodt", name, "") for name in names])
    for name in names:
        blocks = read_blocks(name, (tmp_path / name).read_bytes())
        assert [block.text for block in blocks[::2]] == ["1. Item", "2. Item", "3. Item"]


@pytest.mark.parametrize("suffix", ["docx", "odt"])
def test_an_equation_is_read_in_its_sentence(suffix):
    methods = FRENCH["Méthodes"].rpartition("\n")[0] + "\nLa perte est $\\frac{1}{2}(y-a)^2$."
    found = judged(by_pandoc(report(sections=FRENCH | {"Méthodes": methods}), suffix))
    assert [quote.text for quote in found.exhibits["report_cost"]] == ["La perte est 1/2(y−a)^2."]


@pytest.mark.parametrize("suffix", ["docx", "odt", "tex"])
def test_a_footnote_leaves_its_sentence_whole_and_is_read_too(suffix):
    text = report().replace("pénalité L2", "pénalité L2[^1]") + "[^1]: On dit aussi ridge. Voilà.\n"
    found = judged(by_pandoc(text, suffix))
    assert found.report == 15
    (quote,) = found.exhibits["report_regularisation"]
    assert re.fullmatch(r"Une pénalité L2(\[1\])? ramène cet écart à six points\.", quote.text)
    assert "On dit aussi ridge." in found.documents.prose[f"report.{suffix}"]


def test_a_latex_list_that_is_resumed_keeps_counting():
    options = ["series=ours", "resume", "label=\\arabic*., resume*", "", "resume=ours", "start=7"]
    nested = r"\begin{enumerate}\item Inner\end{enumerate}"
    lists = (
        rf"\begin{{enumerate}}[{each}]\item Outer {nested}\end{{enumerate}}" for each in options
    )
    source = "\n\nAside\n\n".join(lists).encode()
    for _ in range(2):
        texts = [block.text for block in read_blocks("a.tex", source)]
        assert [text[0] for text in texts if "Outer" in text] == list("123127")


def test_the_sources_span_the_range_of_points():
    points = {name: judged({"report.md": text}).report for name, text in SOURCES.items()}
    assert points == dict.fromkeys(SOURCES, 15) | {"partial": 8.2, "template": 0}


@pytest.mark.slow
@pytest.mark.parametrize("name", LOCKED)
def test_an_encrypted_file_goes_to_review_with_that_cause(folder, name):
    (review,) = judged({name: (folder / name).read_bytes()}).reviews
    assert review.message.args["cause"].id == "documents.cause.encrypted"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["writer.pdf", "docx", "odt", "ipynb"])
def test_a_file_cut_short_goes_to_review_as_damaged(folder, suffix):
    data = (folder / f"whole.{suffix}").read_bytes()
    (review,) = judged({f"report.{suffix}": data[: len(data) // 2]}).reviews
    assert review.message.args["cause"].id == "documents.cause.damaged"


@pytest.mark.slow
def test_a_handout_is_recognised_in_another_format(folder):
    handed_in = {"sujet.pdf": (folder / "model.writer.pdf").read_bytes()}
    found = judged(handed_in, handouts={"sheet.docx": (folder / "model.docx").read_bytes()})
    assert (found.points, found.reviews) == ((0, 0, 0), [])


@pytest.mark.parametrize("suffix", ["docx", "odt"])
def test_a_formula_keeps_its_sum_its_hat_and_its_root(suffix):
    ((name, data),) = by_pandoc(r"$\sum_{i=1}^{m} \hat{y}_i + \sqrt{x}$ ici", suffix).items()
    (block,) = read_blocks(name, data)
    assert block.text.replace(" ", "") == "∑_i=1^mŷ_i+√(x)ici"
