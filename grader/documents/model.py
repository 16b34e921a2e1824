"""The one model that every format is read into."""

from typing import Literal

from grader.results import Findings, Message, Record

BOLD = 7
"""The level of a line that is only set in bold: below the six levels of real headings."""

OPENING = 600
"""A report names its authors within so many characters."""

Box = tuple[float, float, float, float]
"""A part of a page: its left, top, right and bottom, as shares of the page's width and height."""

Shape = Literal["regions", "points", "curve", "tiles"]
"""What a plot may be seen to hold: regions of colour that fill it, scattered points of several
colours, a curve that falls or rises and then levels off, or a grid of small shaded squares."""

Cause = Literal[
    "damaged",
    "encrypted",
    "scanned",
    "no-ocr",
    "format",
    "time",
    "memory",
    "bytes",
    "unpacked",
    "nesting",
    "pages",
    "characters",
    "pixels",
    "documents",
    "all-characters",
    "scans",
]


class Unreadable(Exception):
    """A file that a person has to open."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


class Block(Record, frozen=True):
    """What a format's reader gives, in reading order."""

    kind: Literal["text", "heading", "caption", "picture", "scan", "code", "comment"]
    """A `scan` is a picture that may be a whole page. `scans.py` reads it into other blocks."""
    text: str = ""
    """For a picture, its alternative text. For code, the source without its comments."""
    level: int = 0
    link: str = ""
    """Where a picture says that its file is."""
    data: bytes = b""
    """A picture that is inside the document."""
    code: str = ""
    """The notebook cell that drew a picture."""
    page: int = 0
    """From 1, in a format that has pages."""
    cell: int = 0
    """From 1, in a notebook."""
    box: Box | None = None
    """Where it is on its page."""
    labels: tuple[str, ...] = ()
    """The lines of text in a picture, where the format gives them."""


class Place(Record, frozen=True):
    """Where a sentence or a figure stands in its file. What the format does not have is 0."""

    heading: str = ""
    """The nearest one above, as it was typed."""
    page: int = 0
    cell: int = 0
    paragraph: int = 0
    """From 1, in `Document.paragraphs`."""
    box: Box | None = None


class Sentence(Record, frozen=True):
    text: str
    plain: str
    """The text as vocabulary sees it: lower case, without accents or hyphens."""
    file: str
    heading: str = ""
    """The nearest title above, in plain form."""
    copied: bool = False
    """It comes from a handout."""
    prose: bool = False
    """It is the student's own, and states something."""
    title: bool = False
    """It is in a line that the format marks as a heading."""
    lead: str = ""
    """The few words that lead to it, such as a table's header or "Results:", in plain form."""
    item: bool = False
    """It is behind a bullet, or in a row of a table."""
    place: Place = Place()


class Paragraph(Record, frozen=True):
    text: str
    sentences: tuple[Sentence, ...]
    level: int = 0
    """From 1 for a heading that the format marks as one; else 0."""


class Document(Record, frozen=True):
    file: str
    paragraphs: tuple[Paragraph, ...]
    comments: bool = False
    """It is the comments and docstrings of a code file."""

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for paragraph in self.paragraphs for sentence in paragraph.sentences]


class Plot(Record, frozen=True):
    """The stretch of code that draws one figure."""

    file: str
    code: str
    function: str = ""


class Figure(Record, frozen=True):
    """A picture, not yet decoded, with all that says what it shows."""

    file: str
    data: bytes
    name: str = ""
    """Its own path, if it has one."""
    caption: str = ""
    code: str = ""
    beside: str = ""
    """The heading above it and the sentence that leads to it."""
    place: Place = Place()
    labels: tuple[str, ...] = ()
    """Its title, axes and legend, where its document gives them as text."""
    nearby: str = ""
    """The paragraphs just before and after it, and those that cite its number."""


class Documents(Record, frozen=True):
    documents: tuple[Document, ...] = ()
    figures: tuple[Figure, ...] = ()
    plots: tuple[Plot, ...] = ()
    unread: tuple[Message, ...] = ()
    """A message for each file that could not be read, with the cause."""
    findings: Findings = Findings()

    @property
    def openings(self) -> dict[str, str]:
        """How each document begins, titles and names included, by file."""
        return {
            document.file: "\n".join(p.text for p in document.paragraphs[:OPENING])[:OPENING]
            for document in self.documents
            if not document.comments
        }

    @property
    def prose(self) -> dict[str, str]:
        """The student's own sentences, by file."""
        texts = {
            document.file: "\n".join(s.text for s in document.sentences if s.prose)
            for document in self.documents
            if not document.comments
        }
        return {file: text for file, text in texts.items() if text}
