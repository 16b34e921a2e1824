"""Names the pictures that a document shows, and that are not in the hand-in."""

import re
from collections.abc import Collection, Iterable, Sequence
from urllib.parse import unquote

from grader.documents.figures import linked_file, names_by_stem
from grader.documents.formats import suffix_of
from grader.documents.model import Figure
from grader.results import Message, msg

MISSING_PICTURE = "documents.missing-picture"
MOST_NAMED = 10
MAX_PATH = 200

_BADGE = re.compile(r"https?://.*(?:badge|shields\.io)", re.I)
_OUTSIDE = re.compile(r"\.\.|[/\\]|[a-z]+:", re.I)
_SELF_CONTAINED = (".docx", ".odt", ".odp", ".pptx")
"""In these, a link that stays inside is to a part of the document itself."""


def missing_pictures(
    placed: Sequence[Figure], names: Iterable[str], given: Collection[str]
) -> list[Message]:
    """A note for each document. `given` are the handouts' own links, which nobody need mend."""
    linked = [f for f in placed if not f.data and _is_to_a_file(f) and f.name not in given]
    by_stem = names_by_stem(names) if linked else {}
    missing: dict[str, dict[str, None]] = {}
    for figure in linked:
        if not linked_file(figure.file, figure.name, by_stem):
            missing.setdefault(figure.file, {})[unquote(figure.name)[:MAX_PATH]] = None
    return [
        msg(MISSING_PICTURE, file=file, files=list(paths)[:MOST_NAMED], n=len(paths))
        for file, paths in list(missing.items())[:MOST_NAMED]
    ]


def _is_to_a_file(figure: Figure) -> bool:
    if suffix_of(figure.file) in _SELF_CONTAINED:
        return bool(_OUTSIDE.match(figure.name))
    return bool(figure.name) and not _BADGE.match(figure.name[:MAX_PATH])
