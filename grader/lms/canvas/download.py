"""Canvas's `submissions.zip`: `lefèvrezoé_LATE_5012_880431_tp.py`."""

import re
from collections import Counter
from collections.abc import Collection

from grader.intake.downloads import DownloadFormat, Piece
from grader.intake.names import ARCHIVE_SUFFIX, stem
from grader.results import Files, Origin

LATE = r"(?P<late>(LATE|late)_)?"
FILE = r"((?P<attachment>[0-9]+)_(?P<file>[^/]+)|(?P<entry>(text|link)\.html))"
ANONYMOUS = re.compile(rf"{LATE}(?P<id>anon_[A-Za-z0-9]{{5}})_{FILE}")
# The name is as short as can be, so that digits in the student's file name are never the ids.
# A number after a word for a group, with two more to come, is still the name: `team_3`.
GROUP = r"(team|groupe?|grp|bin[oô]me|[eé]quipe|pair)_[0-9]{1,3}"
NAMED = re.compile(rf"(?P<name>{GROUP}|[^\sA-Z/.]*?)_{LATE}(?P<id>[0-9]+)_{FILE}")
TITLE = re.compile(r"(tp|td|lab|hw|homework|assignment|devoir|rendu|projec?t)[0-9]*(_.*)?")
RENAMED = re.compile(r"(?<=[^/])-([0-9]{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})\Z")


def parse(path: str) -> Piece | None:
    found = ANONYMOUS.fullmatch(path) or NAMED.fullmatch(path)
    if not found:
        return None
    name = found.groupdict().get("name", "")
    origin = Origin(number=found["id"], name=name, attachment=found["attachment"])
    return Piece(
        found["id"], name, found["file"] or found["entry"], origin, late=bool(found["late"])
    )


def is_plausible(pieces: Collection[Piece]) -> bool:
    """In Canvas, one number has one name: not `ann_2024_1_tp.py` and `bob_2024_2_tp.py`.

    Nor is `tp` a student's name in a class of `tp_2_2190012_ann.zip`.
    """
    people = {(piece.student, piece.name) for piece in pieces}
    name, *others = {name for _, name in people}
    if name and not others:
        wholes = sum(bool(ARCHIVE_SUFFIX.search(p.file)) or ".ipynb" in p.file for p in pieces)
        return len(people) == 1 and wholes < 3 and not TITLE.fullmatch(name)
    return len(dict(people)) == len(people)


def restore_names(files: Files) -> Files:
    """Canvas calls a second `layer.py` `layer-1.py`, which the other files cannot import.

    A student's own `figure-1.png` stays: only a module, or a name that another file uses, is put
    back.
    """
    texts = [
        data for name, data in files.items() if name.endswith((".py", ".ipynb", ".md", ".tex"))
    ]

    def mentioned(name: str) -> bool:
        return any(name.encode() in text for text in texts)

    def original(name: str) -> str:
        first = RENAMED.sub("", stem(name)) + name[len(stem(name)) :]
        if first != name and (name.endswith(".py") or (mentioned(first) and not mentioned(name))):
            return first
        return name

    originals = {name: original(name) for name in files}
    claims = Counter(originals.values())
    return {first if claims[first] == 1 else name: files[name] for name, first in originals.items()}


DOWNLOAD = DownloadFormat(
    parse=parse,
    rank=3,
    # A student's `loss_2_4_xor.png` looks like these names.
    is_plausible=is_plausible,
    usual_name="submissions",
    restore_names=restore_names,
    groups="member's number",
    marks_late=True,
    hidden_prefix="anon_",
)
