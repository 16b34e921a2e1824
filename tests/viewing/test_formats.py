import io

import pypdfium2 as pdfium
import pytest
from PIL import Image

from grader.documents.pictures import picture_fingerprint
from grader.viewing.model import Highlight
from grader.viewing.work import picture_of
from tests.support.pictures import pdf_of
from tests.support.reports import plot
from tests.support.viewing import (
    SENTENCE,
    docx_of,
    drawn,
    left_out,
    notebook_of,
    reports,
    tree_of,
    viewed,
    word_picture,
    word_text,
)


def texts(tree, path):
    return [" ".join(found.text_content().split()) for found in tree.xpath(path)]


def opened(picture):
    return Image.open(io.BytesIO(picture.data))


@pytest.mark.parametrize("name", reports())
def test_a_report_keeps_its_table_formula_and_figure_and_has_its_passage_marked(name):
    files = {name: reports()[name], "figures/loss.png": plot(1)}
    work = viewed(files, Highlight(7, name, SENTENCE))
    [view] = work.views
    tree = tree_of(view)
    assert texts(tree, "//table//tr/*") == ["rate", "loss"]
    assert texts(tree, "//math//mfrac/*") == ["a", "2"] and texts(tree, "//math") == ["a2"]
    assert [found.tag for found in tree.xpath("//mark | //table | //math | //img")] == [
        *("mark", "table", "math", "img")
    ]
    assert texts(tree, "//mark[@data-highlights='7']") == [SENTENCE]
    assert opened(picture_of(work, name, 1)).size == (480, 360)
    assert view.found == {7} and not view.left_out


def test_words_equations_keep_their_sums_accents_brackets_and_matrices():
    def run(tag, text):
        return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"

    equation = (
        f'<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr>{run("sub", "i=1")}{run("sup", "n")}'
        f"<m:e><m:sSup><m:e><m:d><m:e><m:acc>{run('e', 'y')}</m:acc></m:e></m:d></m:e>"
        f"{run('sup', '2')}</m:sSup></m:e></m:nary><m:rad><m:deg/>{run('e', '0.5&lt;x')}</m:rad>"
        f"<m:m><m:mr>{run('e', 'p')}{run('e', 'q')}</m:mr></m:m>"
    )
    [view] = viewed({"a.docx": docx_of(f"<w:p><m:oMath>{equation}</m:oMath></w:p>")}).views
    tree = tree_of(view)
    assert texts(tree, "//munderover/*") == ["∑", "i=1", "n"]
    assert texts(tree, "//msup/*") == ["(y^)", "2"] and texts(tree, "//mover/*") == ["y", "^"]
    assert texts(tree, "//msqrt//mn | //msqrt//mo") == ["0.5", "<"]
    assert texts(tree, "//mtr/mtd") == ["p", "q"]


def test_markdown_has_formulas_in_every_notation_and_leaves_prices_and_code_alone():
    text = (
        "From $5 to $6.\n\n\\(a_1 * b_1\\) and \\[c\\] and $$d$$\n\n"
        "\\begin{align}\ne &= f \\label{x} \\\\ g &= h\n\\end{align}\n\n```\n#note $k$\n```\n"
    )
    tree = tree_of(viewed({"a.md": text}).views[0])
    assert texts(tree, "//math") == ["a1*b1", "c", "d", "e=fg=h"]
    assert tree.xpath("//math/@display") == ["inline", "block", "block", "block"]
    assert texts(tree, "//p")[0] == "From $5 to $6." and texts(tree, "//pre") == ["#note $k$"]


def test_a_markdown_header_and_a_reference_to_an_equation_are_shown_as_text():
    text = "---\ntitle: Lab\nauthor: <b>Ada\n---\n\n# One\n\nBy $\\eqref{loss}$."
    tree = tree_of(viewed({"a.md": text}).views[0])
    assert texts(tree, "//pre")[0].split() == ["title:", "Lab", "author:", "<b>Ada"]
    assert texts(tree, "//h1|//h2|//h3") == ["One"] and texts(tree, "//math") == ["(loss)"]


def test_latex_is_put_together_from_its_files_with_its_numbers_lists_and_listings():
    files = {
        "main.tex": r"\documentclass{article}\title{R\'eseaux}\begin{document}\maketitle"
        r"\section{Un}\input{part}\section*{Fin} Voir~\ref{f}, 5\,\% % pas ceci"
        + "\n\\end{document}",
        "part.tex": r"""\subsection{Deux}
\begin{enumerate}\setcounter{enumi}{2}\item \textbf{Oui} \item Non\end{enumerate}
\begin{tabular}{cc}\multicolumn{2}{c}{Tout}\\ a & $b$\end{tabular}
\begin{figure}\includegraphics{courbe.pdf}\caption{La perte}\label{f}\end{figure}
\begin{verbatim}
if a < b: % kept
\end{verbatim}""",
        "courbe.pdf": pdf_of("A plot."),
    }
    work = viewed(files)
    [view] = work.views
    tree = tree_of(view)
    assert texts(tree, "//h2 | //h3 | //h4") == ["Réseaux", "1 Un", "1.1 Deux", "Fin"]
    assert tree.xpath("//ol/@start") == ["3"] and texts(tree, "//li//b") == ["Oui"]
    assert texts(tree, "//td[@colspan=2]") == ["Tout"]
    assert texts(tree, "//figure[.//img]/figcaption") == ["Figure 1. La perte"]
    assert texts(tree, "//pre") == ["if a < b: % kept"] and texts(tree, "//p")[-1] == "Voir 1, 5 %"
    assert picture_of(work, "main.tex", 1).media_type == "image/jpeg"


def test_a_notebook_shows_each_kind_of_output_and_marks_a_line_and_a_picture_in_their_cells():
    notebook = notebook_of(
        ("markdown", "Text"),
        ("code", "a = 1\nb = 2", {"output_type": "stream", "text": ["10%\r", "100%\n"]}),
        ("code", "a = 1\nb = 3", drawn(plot(1)), drawn(plot(2))),
        ("code", "1/0", {"output_type": "error", "traceback": ["\x1b[0;31mZeroDivision\x1b[0m"]}),
        ("code", "a", {"output_type": "execute_result", "data": {"text/plain": ["<1>"]}}),
        ("code", "odd", 42),
    )
    line = Highlight(1, "a.ipynb", cell=3, line=2)
    picture = Highlight(2, "a.ipynb", cell=3, fingerprint=picture_fingerprint(plot(2)))
    [view] = viewed({"a.ipynb": notebook}, line, picture).views
    tree = tree_of(view)
    assert texts(tree, "//pre") == ["100%", "ZeroDivision", "<1>"]
    assert texts(tree, "//*[@data-highlights=1]") == ["b = 3"]
    assert [img.get("data-highlights") for img in tree.iter("img")] == [None, "2"]
    assert left_out(view) == ["damaged-cell"] and view.can_run


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")]
)
def test_code_keeps_its_line_numbers_however_it_was_saved(encoding, end):
    lines = ["", "# é\x0c", 'x = """a', 'b"""', "", "y = x  < 1"]
    [view] = viewed({"a.py": end.join(lines).encode(encoding)}, Highlight(1, "a.py", line=6)).views
    shown = [line.text_content() for line in tree_of(view).iter("li")]
    assert shown == [line.strip("\x0c") for line in lines]
    assert texts(tree_of(view), "//li[@data-highlights=1]") == ["y = x < 1"]


def test_a_proposed_picture_is_marked_in_the_report_that_holds_it_or_links_to_it():
    files = {
        "a.docx": docx_of(word_picture(0) + word_text("Two") + word_picture(1), [plot(1), plot(2)]),
        "b.md": "![](img/one.png) ![](IMG/two.png)",
        "img/one.png": plot(3),
        "img/two.png": plot(4),
    }
    inside = Highlight(1, "a.docx", fingerprint=picture_fingerprint(plot(2)))
    work = viewed(files, inside, Highlight(2, "img/two.png", fingerprint="any"))
    marks = [[img.get("data-highlights") for img in tree_of(v).iter("img")] for v in work.views]
    assert marks == [[None, "1"], [None, "2"]]
    assert work.gallery == ("img/one.png", "img/two.png")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_passage_of_a_pdf_is_boxed_where_its_page_draws_it(rotation):
    passage = "The loss drops, and then stays low."
    document = pdfium.PdfDocument(pdf_of("A line.\n\n" * 14 + passage))
    document[1].set_rotation(rotation)
    document.save(saved := io.BytesIO())
    work = viewed({"a.pdf": saved.getvalue()}, Highlight(1, "a.pdf", passage, page=2))
    first, second = work.views[0].pages
    [(_, box)] = second.highlights
    assert not first.highlights and [line.text for line in second.lines] == [passage]

    page = opened(picture_of(work, "a.pdf", 2)).convert("L")
    ink = page.point(lambda level: 255 * (level < 128)).getbbox()
    assert box == pytest.approx(
        [at / side for at, side in zip(ink, 2 * page.size, strict=True)], abs=0.012
    )
    assert page.width / page.height == pytest.approx(second.width / second.height, 0.01)
    assert picture_of(work, "a.pdf", 3) is None


def test_the_report_with_the_passages_comes_first_and_graded_code_before_other_code():
    files = dict.fromkeys(("a.py", "z.py", "README.md", "answers.md"), SENTENCE)
    work = viewed(files, Highlight(1, "answers.md", SENTENCE), graded=("z.py",))
    assert [view.name for view in work.views] == ["answers.md", "README.md", "z.py", "a.py"]
