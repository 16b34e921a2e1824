"""Reads all of a hand-in's documents into the model."""

import posixpath
import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from grader.assignment import SHEET_SUFFIX
from grader.documents import figures, limits
from grader.documents.capped import Budget, Caps
from grader.documents.formats import READERS, UNSUPPORTED, read_blocks, suffix_of
from grader.documents.handouts import load_ngrams, ngrams_of
from grader.documents.includes import with_includes
from grader.documents.missing import missing_pictures
from grader.documents.model import Block, Cause, Document, Documents, Figure, Plot, Unreadable
from grader.documents.scans import ScanReader, as_pictures
from grader.documents.sentences import paragraphs_of, plain, split_sentences
from grader.errors import UserError
from grader.results import Files, Findings, Message, msg

# Without a suffix, only these names are text.
BARE_NAME = re.compile(r"read ?me|lisez|rapport|report|compte|repon|answer|question")
REPORT_NAME = re.compile(r"read ?me|rapport|report|compte ?rendu")
# "Licence 3 - rapport.pdf" is named after a French degree.
NOT_A_REPORT = re.compile(r"requirements.*\.txt$|licen[cs]e(?: \w+)?(?:\.md|\.txt)?$|~\$|\.~lock")


class _ReadFile(NamedTuple):
    name: str
    blocks: list[Block]
    cause: Cause | None = None
    """Why all or part of it was not read."""


class _HandoutContents(NamedTuple):
    ngrams: frozenset[int]
    pictures: frozenset[bytes]
    links: frozenset[str]


def read_documents(
    files: Files, handouts: Files, caps: Caps | None = None, *, read_scans: bool = True
) -> Documents:
    """Text that comes from `handouts` is marked as copied, and their pictures are left out.

    Without `read_scans`, scanned pages stay pictures, which takes no time.
    """
    ngrams, given_pictures, given_links = _given(tuple(handouts.items()))
    given = set(handouts.values())
    own = {name: data for name, data in sorted(files.items()) if not data or data not in given}
    pictures = {
        name: Figure(name, own[name], name)
        for name in own
        if own[name] and figures.is_picture(name)
    }
    documents: list[Document] = []
    placed: list[Figure] = []
    plots: list[Plot] = []
    code: list[str] = []
    unread: list[Message] = []
    notes: list[Message] = []
    scans = ScanReader(caps or Caps())
    for name, blocks, cause in _with_photographed_pages(_read_each(own, Budget(caps)), pictures):
        if read_scans and any(block.kind == "scan" for block in blocks):
            blocks, cause = scans.read(name, blocks)
            if any(block.kind == "text" for block in blocks) and limits.HAS_OCR:
                notes.append(msg("documents.read-by-ocr", file=name))
                pictures.pop(name, None)
        if cause:
            unread.append(limits.unread_message(name, cause))
        blocks = figures.mark_captions(as_pictures(blocks))
        if name in pictures:
            continue
        if suffix_of(name) == ".pdf" and [block.kind for block in blocks] == ["picture"]:
            pictures[name] = Figure(name, blocks[0].data, name, labels=blocks[0].labels)
            continue
        for source in (block.text for block in blocks if block.kind == "code"):
            code.append(source)
            plots += figures.plots_of(name, source)
        text = (block for block in blocks if block.kind in ("text", "heading"))
        paragraphs, is_handout = paragraphs_of(name, text, ngrams)
        comments, _ = paragraphs_of(name, (b for b in blocks if b.kind == "comment"), ngrams)
        is_code = any(block.kind == "code" and not block.cell for block in blocks)
        document = Document(name, paragraphs, is_code)
        documents += (document, Document(name, comments, True))
        found = [f for f in figures.placed_pictures(name, blocks) if f.data not in given_pictures]
        if is_handout and not is_code:
            notes.append(msg("documents.handout", file=name))
            found = _added_to_handout(found, document, ngrams)
        placed += found
    if not unread and all(document.comments or not document.paragraphs for document in documents):
        unread += (limits.unread_message(name, "format") for name in own if _may_be_report(name))
    notes += missing_pictures(placed[: limits.PICTURES], files, given_links)
    del plots[figures.MAX_PLOTS :]
    kept = dict(list(pictures.items())[: limits.PICTURES])
    if len(pictures) > limits.PICTURES or len(placed) > limits.PICTURES:
        unread.append(msg("documents.too-many-pictures", limit=limits.PICTURES))
    return Documents(
        tuple(document for document in documents if document.paragraphs),
        figures.gather_figures(kept, placed[: limits.PICTURES], plots, "\n".join(code)),
        tuple(plots),
        tuple(unread),
        Findings(notes=(*unread, *notes)),
    )


def _may_be_report(name: str) -> bool:
    """Named like one, in a format that we do not even know: `rapport.lyx`, or a shortcut."""
    return named_report(name) and suffix_of(name) not in READERS and not figures.is_picture(name)


def named_report(name: str) -> bool:
    return bool(REPORT_NAME.match(plain(posixpath.basename(name))))


def _with_photographed_pages(
    read: Iterator[_ReadFile], pictures: dict[str, Figure]
) -> list[_ReadFile]:
    """Where no document is named as a report, pictures such as `rapport-1.jpg` are its pages."""
    files = list(read)
    if not any(named_report(file.name) and "read" not in file.name.lower() for file in files):
        files += (
            _ReadFile(name, [Block("scan", data=picture.data)])
            for name, picture in pictures.items()
            if named_report(name) and suffix_of(name) not in (".svg", ".eps")
        )
    return files


def _added_to_handout(
    found: Sequence[Figure], document: Document, ngrams: Set[int]
) -> list[Figure]:
    """The student's pictures in a file that is mostly a handout, without the handout's words."""
    own = {sentence.text for sentence in document.sentences if sentence.prose}
    if suffix_of(document.file) == ".pdf" and not own:
        return []  # the sheet itself

    def is_copied(caption: str) -> bool:
        runs = ngrams_of(map(plain, split_sentences(caption)))
        return sum(run in ngrams for run in runs) > len(runs) / 2

    def own_words(text: str) -> str:
        lines = (split_sentences(line) for line in text.split("\n"))
        return "\n".join(" ".join(filter(own.__contains__, line)) for line in lines)

    return [
        replace(figure, beside=own_words(figure.beside), nearby=own_words(figure.nearby))
        for figure in found
        if not (figure.data and is_copied(figure.caption))
    ]


def is_document(name: str) -> bool:
    base, suffix = plain(posixpath.basename(name)), suffix_of(name)
    known = suffix in (*READERS, *UNSUPPORTED) and (suffix or BARE_NAME.search(base))
    return bool(known) and not NOT_A_REPORT.match(base)


def _read_each(files: Files, budget: Budget) -> Iterator[_ReadFile]:
    documents = with_includes({name: data for name, data in files.items() if is_document(name)})
    # If a cap is reached, let it be on code and deep folders rather than on the report.
    names = sorted(documents, key=lambda name: (suffix_of(name) == ".py", name.count("/"), name))
    characters = 0
    for count, name in enumerate(names):
        is_code = suffix_of(name) == ".py"
        if count >= limits.DOCUMENTS or characters > limits.ALL_CHARACTERS:
            if not is_code:
                too_many = count >= limits.DOCUMENTS
                yield _ReadFile(name, [], "documents" if too_many else "all-characters")
            return
        try:
            if len(documents[name]) > (limits.CHARACTERS if is_code else limits.BYTES):
                raise Unreadable("bytes")
            # No library parses code, and its one pattern takes linear time.
            blocks = (
                read_blocks(name, documents[name])
                if is_code
                else budget.run("document", name, documents[name], list[Block])
            )
        except Unreadable as error:
            if not is_code:
                yield _ReadFile(name, [], error.cause)
        else:
            characters += sum(len(block.text) for block in blocks)
            yield _ReadFile(name, blocks)


def handout_ngrams(handouts: tuple[tuple[str, bytes], ...]) -> frozenset[int]:
    """The hashes of all the text of these files. Raises UserError if one cannot be read."""
    return _given(handouts).ngrams


@lru_cache(maxsize=4)
def _given(handouts: tuple[tuple[str, bytes], ...]) -> _HandoutContents:
    hashed = [load_ngrams(data.decode()) for name, data in handouts if name.endswith(SHEET_SUFFIX)]
    pictures: set[bytes] = set()
    links: set[str] = set()
    for name, blocks, cause in _read_each(dict(handouts), Budget()):
        if cause or any(block.kind == "scan" for block in blocks):
            raise UserError(
                f"The handout {name} cannot be read ({cause or 'scanned'}): give it as text, "
                "Markdown, docx or a PDF whose text can be selected."
            )
        sentences = (piece for block in blocks for piece in split_sentences(block.text))
        hashed.append(ngrams_of(map(plain, sentences)))
        pictures.update(block.data for block in blocks if block.data)
        links.update(block.link for block in blocks if block.link)
    return _HandoutContents(frozenset().union(*hashed), frozenset(pictures), frozenset(links))
