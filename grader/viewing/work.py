"""Makes the view of a whole submission: which files, in which order, within which limits."""

import time
from collections.abc import Callable

from grader.documents.collect import named_report
from grader.documents.figures import is_picture
from grader.documents.formats import suffix_of
from grader.documents.limits import CAUSES
from grader.documents.model import Unreadable
from grader.results import Files, msg
from grader.viewing import limits
from grader.viewing.capped import in_child, sendable
from grader.viewing.model import (
    FileView,
    OpenedUpload,
    ServedPicture,
    ViewRequest,
    Wanted,
    WorkView,
)


def view_work(upload: Files, wanted: Wanted, address: Callable[[str], str]) -> WorkView:
    """`address` gives, for a file's name, the start of the addresses of its pictures."""
    try:
        opened: OpenedUpload = in_child(
            "open_upload",
            sendable(upload),
            wanted.graded_files,
            gives=OpenedUpload,
            caps=limits.UPLOAD_CAPS,
        )
    except Unreadable as error:
        return WorkView(wanted, left_out=(msg("viewing.unopened", cause=CAUSES[error.cause]),))
    pictures = sorted(filter(is_picture, opened.contents))
    views: list[FileView] = []
    passed_over = [name for name in pictures if name not in opened.picture_files]
    started = time.monotonic()
    for name in _in_order(opened, wanted):
        if any(source.file == name for view in views for source in view.pictures):
            continue  # a plot saved as PDF, which its report shows
        is_full = len(views) >= limits.FILES or sum(len(v.html) for v in views) > limits.ALL_HTML
        if is_full or time.monotonic() > started + limits.SECONDS:
            passed_over.append(name)
        else:
            views.append(_view(opened, name, wanted, address(name)))
    gallery = [name for name in pictures if name in opened.picture_files]
    passed_over += gallery[limits.GALLERY :]
    left_out = opened.left_out
    if passed_over:
        more = ["…"] if len(passed_over) > 10 else []
        left_out += (msg("viewing.left-out.files", files=[*passed_over[:10], *more]),)
    return WorkView(wanted, opened, tuple(views), tuple(gallery[: limits.GALLERY]), left_out)


def _in_order(opened: OpenedUpload, wanted: Wanted) -> list[str]:
    """The files with the most passages to read, other reports, graded code, then the rest.

    Of the graded code, a file with a slip or an error comes first, and then the longest.
    """

    def rank(name: str) -> tuple[object, ...]:
        passages = sum(bool(each.text) for each in wanted.highlights if each.file == name)
        is_script = suffix_of(name) == ".py"
        return (
            0 if is_script else -passages,
            is_script or not named_report(name),
            name not in wanted.graded_files,
            not any(each.line for each in wanted.highlights if each.file == name),
            -len(opened.contents[name]) if name in wanted.graded_files else 0,
            suffix_of(name) == ".pdf",
            is_script,
            name.count("/"),
            name,
        )

    return sorted((name for name in opened.contents if not is_picture(name)), key=rank)


def _view(opened: OpenedUpload, name: str, wanted: Wanted, address: str) -> FileView:
    highlights = tuple(
        each
        for each in wanted.highlights
        if each.file == name or (each.fingerprint and each.file in opened.picture_files)
    )
    request = ViewRequest(name, opened.contents[name], highlights, opened.picture_files, address)
    try:
        view: FileView = in_child("view", request, gives=FileView)
    except Unreadable as error:
        cause = msg("viewing.unread", cause=CAUSES[error.cause])
        return FileView(name, "unread", left_out=(cause,))
    return view


def picture_of(work: WorkView, name: str, number: int) -> ServedPicture | None:
    """A page of a PDF, a picture in a document, or with number 0 a file that is a picture."""
    contents, page = work.upload.contents, 1
    view = next((view for view in work.views if view.name == name), FileView(name, "unread"))
    if 0 < number <= len(view.pages):
        data, page = contents[name], number
    elif 0 < number <= len(view.pictures):
        data = view.pictures[number - 1].data or contents[view.pictures[number - 1].file]
    elif number == 0 and name in work.gallery:
        data = contents[name]
    else:
        return None
    return picture_from(data, page)


def picture_from(data: bytes, page: int = 1) -> ServedPicture | None:
    try:
        picture: ServedPicture = in_child("picture", data, page, gives=ServedPicture)
    except Unreadable:
        return None
    return picture


def file_of(upload: Files, name: str) -> bytes | None:
    """From the unpacked submission or, for an archive that could not be opened, as it came."""
    if name in upload:
        return upload[name]
    try:
        data: bytes | None = in_child(
            "one_file", sendable(upload), name, gives=bytes | None, caps=limits.UPLOAD_CAPS
        )
    except Unreadable:
        return None
    return data
