"""Tells a hand-in with no written work at all from one whose written work we did not find."""

import posixpath

from grader.documents.formats import READERS, suffix_of
from grader.documents.model import Documents
from grader.results import Files

NEVER_WRITING = {".pyc", ".csv", ".npy", ".npz", ".pkl", ".toml", ".cfg", ".ini", ".lock"}
SHORT_REMARK = 3
"""A comment of this many words, such as "noqa" or "forward pass", answers no question."""


def may_hold_writing(files: Files, handouts: Files, documents: Documents) -> bool:
    """Whether a marker could find anything to read. It is false only when that is certain.

    Any words of the student's own count, in comments too. So do a picture, which may be a
    photograph of a page, and a file that was not read.
    """
    own = (
        not document.comments or sentence.prose or len(sentence.plain.split()) > SHORT_REMARK
        for document in documents.documents
        for sentence in document.sentences
        if not sentence.copied and any(map(str.isalnum, sentence.plain))
    )
    given = set(handouts.values())
    unknown = (
        data.strip() and data not in given and not _is_known(name) for name, data in files.items()
    )
    return bool(documents.unread or documents.figures) or any(own) or any(unknown)


def _is_known(name: str) -> bool:
    """It was read as a document, or is of a kind that nobody writes a report in."""
    suffix = suffix_of(name)
    is_setting = posixpath.basename(name).startswith(".")
    return is_setting or suffix in NEVER_WRITING or (bool(suffix) and suffix in READERS)
