"""The jobs that open a submission and parse its files. They run in the capped child."""

from collections.abc import Callable
from typing import Any

import msgspec

from grader.documents import limits as reading_limits
from grader.documents.capped import Parsed
from grader.documents.collect import is_document
from grader.documents.figures import is_picture
from grader.documents.formats import suffix_of
from grader.documents.includes import with_includes
from grader.documents.model import Unreadable
from grader.intake import unpack
from grader.loading.sources import SCRIPTS
from grader.results import Files, Findings, msg
from grader.viewing import limits
from grader.viewing.formats import view_of
from grader.viewing.formats.pdf import draw_page
from grader.viewing.model import FileView, OpenedUpload, ServedPicture, ViewRequest
from grader.viewing.pictures import is_pdf, redrawn, size_of
from grader.viewing.run_input import RunInput, run_input

SentUpload = list[tuple[bytes, bytes]]
"""What `capped.sendable` makes."""


def do(job: str, *arguments: Any) -> Parsed:
    try:
        return Parsed(msgspec.Raw(msgspec.msgpack.encode(JOBS[job](*arguments))))
    except Unreadable as error:
        return Parsed(cause=error.cause)


def _unpacked(upload: SentUpload) -> tuple[Files, Findings]:
    return unpack({name.decode(errors="surrogatepass"): data for name, data in upload})


def open_upload(upload: SentUpload, graded_files: list[str]) -> OpenedUpload:
    files, findings = _unpacked(upload)
    shown = {
        name: data
        for name, data in files.items()
        if is_document(name) or is_picture(name) or name.lower().endswith(SCRIPTS)
        if len(data) <= reading_limits.BYTES
    }
    shown = {**with_includes(shown), **{n: files[n] for n in graded_files if n in files}}
    contents, room = {}, limits.CONTENTS
    for name in sorted(shown, key=lambda name: (is_picture(name), len(shown[name]))):
        if (room := room - len(shown[name])) >= 0:
            contents[name] = shown[name]
    too_large = [n for n in files if len(files[n]) > reading_limits.BYTES and is_document(n)]
    too_large += sorted(shown.keys() - contents.keys())
    may_be_linked = (name for name in contents if is_picture(name) or suffix_of(name) == ".pdf")
    return OpenedUpload(
        {name: len(data) for name, data in files.items()},
        contents,
        {name: size for name in sorted(may_be_linked) if (size := size_of(contents[name]))},
        (*findings.notes, *[msg("viewing.left-out.files", files=too_large[:10])] * bool(too_large)),
    )


def one_file(upload: SentUpload, name: str) -> bytes | None:
    return _unpacked(upload)[0].get(name)


def files_to_run(upload: SentUpload, name: str) -> RunInput:
    return run_input(_unpacked(upload)[0], name)


def view(request: dict[str, Any]) -> FileView:
    return view_of(msgspec.convert(request, ViewRequest))


def picture(data: bytes, page: int) -> ServedPicture:
    return draw_page(data, page) if is_pdf(data) else redrawn(data)


JOBS: dict[str, Callable[..., object]] = {
    job.__name__: job for job in (open_upload, one_file, view, picture, files_to_run)
}
