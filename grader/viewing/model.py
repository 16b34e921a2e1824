"""What the desk shows of a submission, and what it asks to have highlighted."""

from typing import Literal

from grader.documents.model import Box
from grader.results import Message, Record


class Highlight(Record, frozen=True):
    """Something to point at in a file: a passage, a picture, or a line of code.

    Numbers count from 1, and are 0 where they do not apply.
    """

    number: int
    """Its own, by which a view says where it is."""
    file: str
    text: str = ""
    heading: str = ""
    """The nearest one above the passage."""
    page: int = 0
    cell: int = 0
    line: int = 0
    box: Box | None = None
    fingerprint: str = ""
    """Of a picture."""


class PictureSource(Record, frozen=True):
    """A picture that a document shows: another file of the submission, or its own bytes."""

    file: str = ""
    data: bytes = b""


class PageLine(Record, frozen=True):
    text: str
    box: Box


class PageView(Record, frozen=True):
    """A page of a PDF, without its picture, which is drawn only when it is asked for."""

    width: float
    height: float
    lines: tuple[PageLine, ...] = ()
    highlights: tuple[tuple[int, Box], ...] = ()
    """Each with the number of its `Highlight`."""


class FileView(Record, frozen=True):
    name: str
    kind: Literal["pages", "prose", "notebook", "code", "unread"]
    html: str = ""
    """It has been through `cleaning.clean`."""
    pages: tuple[PageView, ...] = ()
    pictures: tuple[PictureSource, ...] = ()
    found: frozenset[int] = frozenset()
    """The numbers of the highlights that it shows."""
    left_out: tuple[Message, ...] = ()
    can_run: bool = False


class ViewRequest(Record, frozen=True):
    """All that the capped child needs to make the view of one file."""

    name: str
    data: bytes
    highlights: tuple[Highlight, ...] = ()
    picture_files: dict[str, tuple[int, int]] = {}
    """Those that a document may link to, each with its width and height, or zeros."""
    address: str = ""
    """Where the browser finds one of this file's pictures, once its number is added."""


class OpenedUpload(Record, frozen=True):
    sizes: dict[str, int] = {}
    """In bytes, of every file once the archives are opened."""
    contents: dict[str, bytes] = {}
    """Of the files that can be shown."""
    picture_files: dict[str, tuple[int, int]] = {}
    left_out: tuple[Message, ...] = ()


class Wanted(Record, frozen=True):
    """What a result asks of the view of its submission."""

    highlights: tuple[Highlight, ...] = ()
    graded_files: tuple[str, ...] = ()


class WorkView(Record, frozen=True):
    """A whole submission."""

    wanted: Wanted = Wanted()
    upload: OpenedUpload = OpenedUpload()
    views: tuple[FileView, ...] = ()
    """Reports first."""
    gallery: tuple[str, ...] = ()
    """The files that are pictures."""
    left_out: tuple[Message, ...] = ()


class ServedPicture(Record, frozen=True):
    media_type: str
    data: bytes
