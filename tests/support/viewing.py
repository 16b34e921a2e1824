"""Files of every format that the desk shows, and their views."""

import base64
import io
import json
import zipfile
from xml.sax.saxutils import escape

import lxml.html

from grader.viewing.model import Wanted
from grader.viewing.work import view_work
from tests.support.reports import plot

OFFICE = "http://schemas.openxmlformats.org"
ODF = "urn:oasis:names:tc:opendocument:xmlns"
SENTENCE = "The loss falls quickly, and then it stays flat for a hundred epochs."
ADDRESS = "/review/picture?number="


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def word_text(text):
    return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def word_picture(number):
    return f'<w:p><w:r><w:pict><v:imagedata r:id="r{number}"/></w:pict></w:r></w:p>'


def docx_of(body, pictures=(), links=""):
    """`word_picture(n)` shows `pictures[n]`."""
    links += "".join(
        f'<Relationship Id="r{n}" Type="image" Target="media/{n}.png"/>'
        for n in range(len(pictures))
    )
    return zipped(
        {
            "word/document.xml": f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main" '
            f'xmlns:r="{OFFICE}/officeDocument/2006/relationships" '
            f'xmlns:m="{OFFICE}/officeDocument/2006/math" '
            f'xmlns:v="urn:schemas-microsoft-com:vml"><w:body>{body}</w:body></w:document>',
            "word/_rels/document.xml.rels": f'<Relationships xmlns="{OFFICE}/package/2006/'
            f'relationships">{links}</Relationships>',
            **{f"word/media/{n}.png": picture for n, picture in enumerate(pictures)},
        }
    )


def odt_of(body, formula="", picture=b""):
    """It may show the object `./Formula` and the image `a.png`."""
    return zipped(
        {
            "META-INF/manifest.xml": "<m/>",
            "content.xml": f'<d xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0" '
            f'xmlns:table="{ODF}:table:1.0" xmlns:draw="{ODF}:drawing:1.0" '
            f'xmlns:x="http://www.w3.org/1999/xlink"><o:body>{body}</o:body></d>',
            "Formula/content.xml": f'<math xmlns="http://www.w3.org/1998/Math/MathML">{formula}</math>',
            "a.png": picture,
        }
    )


def notebook_of(*cells):
    """Each cell is its kind, its source, then its outputs."""
    listed = [{"cell_type": kind, "source": text, "outputs": shown} for kind, text, *shown in cells]
    return json.dumps({"nbformat": 4, "cells": listed}).encode()


def drawn(picture):
    return {
        "output_type": "display_data",
        "data": {"image/png": base64.b64encode(picture).decode()},
    }


def reports():
    """In each format: SENTENCE, a table of two cells, a fraction, and the picture `plot(1)`."""
    markdown = f"# Results\n\n{SENTENCE}\n\n| rate | loss |\n|-|-|\n\nIt is $\\frac{{a}}{{2}}$.\n\n"
    cells = ("rate", "loss")
    row = "".join(f"<w:tc>{word_text(cell)}</w:tc>" for cell in cells)
    return {
        "report.md": (markdown + "![Loss](figures/loss.png)").encode(),
        "report.ipynb": notebook_of(("markdown", markdown), ("code", "draw()", drawn(plot(1)))),
        "report.tex": (
            r"\documentclass{article}\newcommand{\half}{\frac{a}{2}}\begin{document}"
            rf"\section{{Results}} {SENTENCE}"
            r"\begin{tabular}{|l|r|}\hline rate & loss \\ \hline\end{tabular} It is $\half$."
            r"\begin{figure}[h]\includegraphics[width=3cm]{figures/loss}\end{figure}\end{document}"
        ).encode(),
        "report.html": (
            f"<html><title>x</title><h1>Results</h1><p>{SENTENCE}"
            "<table><tr><td>rate<td>loss</table>"
            "<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math><img src='figures/loss.png'>"
        ).encode(),
        "report.docx": docx_of(
            word_text(SENTENCE) + f"<w:tbl><w:tr>{row}</w:tr></w:tbl>"
            "<w:p><m:oMathPara><m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath></m:oMathPara></w:p>"
            + word_picture(0),
            [plot(1)],
        ),
        "report.odt": odt_of(
            f"<t:p>{SENTENCE}</t:p><table:table><table:table-row>"
            + "".join(f"<table:table-cell><t:p>{c}</t:p></table:table-cell>" for c in cells)
            + '</table:table-row></table:table><t:p><draw:frame><draw:object x:href="./Formula"/>'
            '</draw:frame></t:p><t:p><draw:frame><draw:image x:href="a.png"/></draw:frame></t:p>',
            "<semantics><mfrac><mi>a</mi><mn>2</mn></mfrac><annotation>a over 2</annotation>"
            "</semantics>",
            plot(1),
        ),
    }


def hostile_markup(site):
    """Each piece tries to run a script, to load from `site`, or to restyle or mimic the desk."""
    run = "window.hacked=1"
    return [
        f"<script>{run}</script><script src='{site}/a.js'></script>",
        f"<img src=x onerror='{run}'><img src='{site}/a.png' srcset='{site}/b.png 2x'>",
        "<img src='/review/export'><img src='/review/picture?number=1&x'><image src=/logout>",
        f"<style>@import '{site}/a.css'; #panel {{ display: none }}</style>",
        f"<link rel=stylesheet href='{site}/a.css'><base href='{site}'>",
        f"<meta http-equiv=refresh content='0;{site}'>",
        f"<p style='position:fixed;inset:0;background:url({site}/a.png)' onclick='{run}'>over</p>",
        f"<iframe src='{site}'></iframe><object data='{site}'></object><embed src='{site}'>",
        f"<video poster='{site}/a.png' src='{site}/a.mp4'></video>",
        f"<table background='{site}'></table>",
        f"<svg onload='{run}'><image href='{site}/a.png'/></svg>",
        f"<a href='javascript:{run}'>go</a><a href='{site}' ping='{site}'>there</a>",
        "<form id=decision action='/review/publish'><button id=accept>Accept</button></form>",
        "<mark data-highlights=1>mine</mark>",
        "<p class='banner margin-note' id=panel data-cell=x>Ok</p>",
        f"<math href='{site}' style='color:red'><mspace width='9999em' height='99em'/></math>",
        "<math><mtext><table><mglyph><style><!--</style>"
        f"<img title='--&gt;&lt;img src=1 onerror={run}&gt;'>",
        f"<noscript><p title='</noscript><img src=x onerror={run}>'></noscript>",
        f"<xmp><img src=x onerror={run}></xmp>",
        rf"$\href{{javascript:{run}}}{{a}} \style{{color:red}}{{b}} "
        rf"\text{{<img src=x onerror={run}>}}$",
        "<li><div><table><li>out</li></table></div></li>" * 6,
        "</div></div></section></main><h1>Loose</h1><plaintext>",
    ]


def hostile_files(site):
    pieces = hostile_markup(site)
    whole = "\n\n".join(pieces)
    shown = [{"output_type": "display_data", "data": {"text/html": piece}} for piece in pieces]
    printed = {"output_type": "stream", "text": whole}
    script = {"output_type": "display_data", "data": {"application/javascript": "window.hacked=1"}}
    return {
        "report.md": whole.encode(),
        "page.html": whole.encode(),
        "notes.txt": whole.encode(),
        "code.py": whole.encode(),
        "cells.ipynb": notebook_of(
            *(("markdown", piece) for piece in pieces), ("code", whole, *shown, printed, script)
        ),
        "paper.tex": (
            rf'\includegraphics{{x" onerror="window.hacked=1}}\href{{{site}}}{{a}}' + whole
        ).encode(),
        "word.docx": docx_of(
            word_text(whole)
            + f"<w:p><m:oMath><m:r><m:t>{escape(whole)}</m:t></m:r></m:oMath></w:p>"
            '<w:p><w:hyperlink r:id="l"><w:r><w:t>go</w:t></w:r></w:hyperlink></w:p>',
            links='<Relationship Id="l" Type="hyperlink" Target="javascript:window.hacked=1"/>',
        ),
        "open.odt": odt_of(
            f'<t:p>{escape(whole)}<draw:object x:href="./Formula"/></t:p>',
            f'<script>window.hacked=1</script><mi onclick="x" href="{site}">a</mi>'
            f'<img src="{site}/a.png"/><style>* {{ display: none }}</style>',
        ),
        "drawing.svg": (
            '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="top.hacked=1">'
            f'<script>fetch("{site}")</script><image href="{site}/a.png" width="9" height="9"/>'
            f'<style>@import "{site}/a.css";</style></svg>'
        ).encode(),
    }


def viewed(files, *highlights, graded=()):
    files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    return view_work(files, Wanted(highlights, graded), lambda _: ADDRESS)


def tree_of(view):
    return lxml.html.fragment_fromstring(view.html, create_parent=True)


def left_out(view):
    return [
        message.id.removeprefix("viewing.").removeprefix("left-out.") for message in view.left_out
    ]
