"""Gathers a hand-in's pictures, each with its caption and the code that draws it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from urllib.parse import unquote

from msgspec.structs import replace

from grader.documents.formats import suffix_of
from grader.documents.model import Block, Figure, Place, Plot
from grader.documents.sentences import split_sentences
from grader.support.text import fold, shared_start

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".svg", ".eps")
LABEL = re.compile(
    r"\W{0,3}(?:fig(?:ure)?|illustration|graph(?:ique|e)?|image)\.?\s*\d[\d.]*\s*"
    r"(?:[-:.–—)]|$|(?-i:[A-ZÀ-Ý]))",
    re.IGNORECASE,
)
PANEL = re.compile(r"\(?[a-h]\)\s")
NUMBERED = re.compile(r"\(?(?:\d(?:\.\d+)*[.)]|\d(?:\.\d+)+|[A-Z]\)|[IVX]+[.)]) +[A-ZÀ-Ý]")
"""A heading, even where nothing but its number shows it."""
CITATION = re.compile(r"\bfig(?:ure)?s?\.?\s*(\d+(?:\.\d+)?)", re.IGNORECASE)
DRAWS = re.compile(
    r"\.(?:plot|plot_surface|semilog[xy]|loglog|scatter|contourf?|pcolor(?:mesh)?|imshow|matshow"
    r"|barh?|hist|boxplot|errorbar|heatmap|lineplot|barplot|fill_between)\("
)
ENDS_PLOT = re.compile(r"\.(?:savefig|show)\(")
DEFINITION = re.compile(r"\s*def (\w+)")
PICTURE_NAME = re.compile(r"""([^"'/\\\n]{1,120})\.(?:png|jpe?g|svg|pdf|gif|webp|eps)["']""", re.I)
HOLE = re.compile(r"\{[^{}]*\}|%\w")
MAX_LINE = 400
MAX_NEARBY = 1500
MAX_CODE = 10_000
MAX_PLOTS = 300


def mark_captions(blocks: Sequence[Block]) -> list[Block]:
    """Many formats do not mark captions: take labelled lines, and titles just under a picture."""
    marked = list(blocks)
    for index, block in enumerate(blocks):
        if block.kind == "text" or (block.kind == "heading" and block.level > 3):
            above = blocks[index - 1] if index else block
            title = len(block.text) < 160 and not block.text[:1].islower() and block.kind == "text"
            title = title and not (
                block.text.endswith((".", ":", "!", "?")) or NUMBERED.match(block.text)
            )
            title = title or (len(block.text) < 300 and bool(PANEL.match(block.text)))
            under = above.kind == "picture" and (title or block.text == above.text)
            if under or (LABEL.match(block.text) and len(block.text) < 400):
                marked[index] = replace(block, kind="caption", level=0)
    return marked


def placed_pictures(file: str, blocks: Sequence[Block]) -> Iterator[Figure]:
    """The pictures of one document. One that is only linked has no data yet."""
    captions, citing = _captions(blocks), _paragraphs_by_citation(blocks)
    following = _following_paragraphs(blocks)
    heading = before = lead = ""
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            heading, before, lead = block.text, "", ""
        elif block.kind == "text":
            before = lead = block.text[-MAX_NEARBY:]
        elif block.kind != "picture":
            lead = "" if index and blocks[index - 1].kind == "picture" else lead
        else:
            caption = " – ".join(dict.fromkeys(filter(None, (*captions[index], block.text))))
            cited = (text for number in CITATION.findall(caption) for text in citing[number][:3])
            yield Figure(
                file,
                block.data,
                block.link,
                caption,
                block.code,
                beside=f"{heading}\n{''.join(split_sentences(lead)[-1:])}",
                place=Place(heading, block.page, block.cell, box=block.box),
                labels=block.labels,
                nearby="\n".join((before, following[index], *cited)),
            )


def _captions(blocks: Sequence[Block]) -> dict[int, tuple[str, ...]]:
    """For each picture: the caption of its panel, if it has one, then that of the whole figure."""
    pairs = list(pairwise(block.kind for block in blocks))
    # A document keeps to one side for its captions.
    above = pairs.count(("caption", "picture")) > pairs.count(("picture", "caption"))
    numbered = list(enumerate(blocks))
    found: dict[int, tuple[str, ...]] = {}
    panel = whole = ""
    for index, block in numbered if above else reversed(numbered):
        if block.kind == "picture":
            found[index] = panel, whole
        elif PANEL.match(block.text) and len(block.text) < 300:
            panel = block.text
        else:
            panel, whole = "", block.text if block.kind == "caption" else ""
    return found


def _following_paragraphs(blocks: Sequence[Block]) -> dict[int, str]:
    """For each block, the next paragraph under the same heading."""
    found, text = {}, ""
    for index, block in reversed(list(enumerate(blocks))):
        found[index] = text
        if block.kind in ("text", "heading"):
            text = block.text[:MAX_NEARBY] if block.kind == "text" else ""
    return found


def _paragraphs_by_citation(blocks: Sequence[Block]) -> dict[str, list[str]]:
    citing: dict[str, list[str]] = defaultdict(list)
    for text in (block.text[:MAX_NEARBY] for block in blocks if block.kind == "text"):
        for number in set(CITATION.findall(text)):
            citing[number].append(text)
    return citing


def plots_of(file: str, code: str) -> Iterator[Plot]:
    """Cut code at each function, and after each figure is shown or saved."""
    function = ""
    lines: list[str] = []
    ended = False
    for line in (*code.splitlines(), "def end"):
        line = line[:MAX_LINE]
        if not line.strip():
            continue
        definition = DEFINITION.match(line)
        left = bool(function) and not line[0].isspace() and line[0] != ")"
        if definition or left or (ended and not ENDS_PLOT.search(line)):
            if DRAWS.search(text := "\n".join(lines)):
                yield Plot(file, text[-MAX_CODE:], function)
            function = definition[1] if definition else "" if left else function
            lines, ended = [], False
        lines.append(line)
        ended = ended or bool(ENDS_PLOT.search(line) and line.rstrip().endswith(")"))


def gather_figures(
    pictures: Mapping[str, Figure], placed: Sequence[Figure], plots: Sequence[Plot], code: str
) -> tuple[Figure, ...]:
    """Join picture files to the places that link to them, and to the code that names them."""
    files = dict(pictures)
    by_stem = names_by_stem(files)
    inside = []
    for figure in placed:
        if figure.data:
            inside.append(replace(figure, code=_with_callees(figure.code, plots)))
        elif linked := linked_file(figure.file, figure.name, by_stem):
            caption = " – ".join(filter(None, (figure.caption, files[linked].caption)))
            files[linked] = replace(
                files[linked], caption=caption[:1000], beside=figure.beside, nearby=figure.nearby
            )
    patterns = _saved_names(plots, code)
    for name, figure in files.items():
        stem = _stem(name)
        drawn = patterns.get(stem) or "\n".join(
            source for pattern, source in patterns.items() if fnmatchcase(stem, pattern)
        )
        files[name] = replace(figure, code=drawn[:MAX_CODE])
    return (*files.values(), *inside)


def is_picture(name: str) -> bool:
    return suffix_of(name) in PICTURES


def _stem(path: str) -> str:
    name = fold(posixpath.basename(path))
    return posixpath.splitext(name)[0] if suffix_of(name) in (*PICTURES, ".pdf") else name


def names_by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    by_stem: dict[str, list[str]] = {}
    for name in names:
        by_stem.setdefault(_stem(name), []).append(name)
    return by_stem


def linked_file(document: str, link: str, by_stem: Mapping[str, list[str]]) -> str | None:
    """A link is only ever matched with the hand-in's own names: the longest common ending wins."""
    link = unquote(link).replace("\\", "/").partition("?")[0]
    wanted = fold(posixpath.normpath(posixpath.join(posixpath.dirname(document), link)))
    return max(
        by_stem.get(_stem(link), ()),
        key=lambda name: len(shared_start([wanted[::-1], fold(name)[::-1]])),
        default=None,
    )


def _saved_names(plots: Sequence[Plot], code: str) -> dict[str, str]:
    """The code behind each picture name in the source. What a format string fills in is `*`."""
    calls = [line[:MAX_LINE] for line in code.splitlines() if "." in line and "(" in line]
    patterns: dict[str, str] = {}
    for source in (*(plot.code for plot in plots), *calls):
        if any(suffix in source for suffix in (*PICTURES, ".pdf")) and len(patterns) < MAX_PLOTS:
            for name in PICTURE_NAME.findall(source):
                pattern = HOLE.sub("*", fold(name)).replace("[", "?")
                if pattern.strip("*_- "):
                    drawn = patterns.get(pattern, "") + "\n" + _with_callees(source, plots)
                    patterns[pattern] = drawn[:MAX_CODE]
    return patterns


def _with_callees(code: str, plots: Sequence[Plot]) -> str:
    called = set(re.findall(r"(?<!def )\b(\w+)\(", code))
    return "\n".join([code, *(plot.code for plot in plots if plot.function in called)])[:MAX_CODE]
