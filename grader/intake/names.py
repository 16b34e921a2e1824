"""Paths inside a hand-in: their one spelling, and which of them are junk."""

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import count
from typing import TypeVar

from grader.support.text import fold, shared_start

T = TypeVar("T")

COMPRESSED = r"\.(gz|bz2|xz|lzma|zst)"
ONE_COMPRESSED = re.compile(
    rf"\.(py|ipynb|md|pdf|docx|odt|tex|zip|7z|rar){COMPRESSED}\Z", re.IGNORECASE
)
"""Work that was compressed by itself. Data stays as it is, since the code reads it so."""
ARCHIVE_SUFFIX = re.compile(
    rf"\.(zip|7z|rar|tgz|tbz2?|txz|tzst|tar({COMPRESSED})?)\Z|{ONE_COMPRESSED.pattern}",
    re.IGNORECASE,
)
KIT_ENGINE = "_selfcheck"
"""The folder of the student kit that holds the engine and the public checks."""
JUNK_FOLDERS = frozenset(
    {
        KIT_ENGINE,
        *("__MACOSX", ".Trashes", ".Spotlight-V100", ".fseventsd", "$RECYCLE.BIN"),
        *(".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".history", ".spyproject"),
        *(".ipynb_checkpoints", ".virtual_documents", "__pycache__", ".pytest_cache"),
        *(".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".pixi"),
        *("site-packages", "dist-packages", "node_modules", "conda-meta"),
    }
)
JUNK_FILE = re.compile(
    r"\.DS_Store|\.git|Thumbs\.db|desktop\.ini|(\._|~\$|\.~lock\.).*|.*(\.py[co]|\.swp|~)",
    re.IGNORECASE,
)
MAX_ENVIRONMENTS = 8
"""At different depths. Each costs a pass over the names."""
VENV_MARK = "pyvenv.cfg"
CONDA_MARK = "conda-meta"
# Students also make an environment in their project's own folder, or save their work inside one.
# So a folder with the mark is not junk as a whole: only what Python and pip put there is.
VENV_CONTENT = re.compile(
    r"pyvenv\.cfg|\.gitignore|\.lock|CACHEDIR\.TAG|lib64|(lib64|[Ii]nclude|etc|man)/.*"
    r"|(lib/(python|pypy)[^/]*|share/[^/]+)/.*"
    r"|(bin|Scripts)/(?!.*\.(py|ipynb|md|pdf)\Z).*"
    r"|(bin|Scripts)/(activate_this|rst2\w+|rstpep2html|pywin32_\w+|.*-script)\.py"
)
OWN_WORK = re.compile(r"(?!cwp\.py)[^/]*\.(py|ipynb|md|pdf)")
"""What conda does not put at the top of its environment."""
VERSION_MARKS = re.compile(
    r"( ?\([0-9]+\)|[-_ .](v[0-9]+|finale?|fixed|corrigee?|new|copy|copie)){1,4}\Z"
)


def normalised(name: str) -> str:
    """Forward slashes, composed accents, no `.` or `..` that can be resolved, all printable."""
    name = re.sub("[\0-\x1f\x7f\ud800-\udfff]", "_", name.replace("\\", "/"))
    return posixpath.normpath(unicodedata.normalize("NFC", name))


def leads_outside(name: str) -> bool:
    """For a normalised name."""
    return re.match(r"/|\.\.(/|\Z)|[A-Za-z]:/", name) is not None


def without_junk(names: Iterable[str]) -> list[str]:
    """The names that are a student's own, in their order."""
    names = list(names)
    # Each environment's folder, with its last slash.
    venvs = {n.removesuffix(VENV_MARK) for n in names if f"/{n}".endswith(f"/{VENV_MARK}")}
    condas = {n[:at] for n in names if (at := f"/{n}/".find(f"/{CONDA_MARK}/")) >= 0}
    depths = sorted({root.count("/") for root in venvs | condas})[:MAX_ENVIRONMENTS]

    def installed(name: str, depth: int) -> bool:
        rest = name.split("/", depth)[-1]
        root = name.removesuffix(rest)
        if root in condas and rest and not OWN_WORK.fullmatch(rest):
            return True
        return root in venvs and VENV_CONTENT.fullmatch(rest) is not None

    return [
        name
        for name in names
        if JUNK_FOLDERS.isdisjoint(parts := name.split("/"))
        and not JUNK_FILE.fullmatch(parts[-1])
        and not any(installed(name, depth) for depth in depths)
    ]


def stem(name: str) -> str:
    """Without the extension, `.tar.gz` being one."""
    archive = ARCHIVE_SUFFIX.search(name)
    return (name[: archive.start()] if archive else posixpath.splitext(name)[0]) or name


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or else one of `name (2)`, `name (3)`… that is not taken."""
    if name not in taken:
        return name
    base = stem(name)

    def numbered(number: int) -> str:
        return f"{base} ({number}){name[len(base) :]}"

    # By halves, since an archive can hold one name thousands of times.
    free = next(2**power for power in count(1) if numbered(2**power) not in taken)
    return numbered(bisect_left(range(free), True, 2, key=lambda n: numbered(n) not in taken))


def unwrapped(files: Mapping[str, T]) -> dict[str, T]:
    """Without the folders that hold everything."""
    shared = shared_start(files)
    start = shared.rfind("/") + 1
    if any(leads_outside(name[start:]) for name in files):  # `work/C:/a.py`
        return dict(files)
    return {name[start:]: value for name, value in files.items()}


def by_student(listing: Mapping[str, T]) -> dict[str, dict[str, T]]:
    """`ann/`, `ann.zip` and `ann.pdf` are all Ann's."""
    students: dict[str, dict[str, T]] = defaultdict(dict)
    for name, stored in listing.items():
        top, slash, _ = name.partition("/")
        if not top.startswith("."):
            students[top if slash else stem(top)][name] = stored
    for id, files in students.items():
        if all(name.startswith(f"{id}/") for name in files):
            students[id] = {name[len(id) + 1 :]: stored for name, stored in files.items()}
    return dict(sorted(students.items()))


def complement(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """Their files of a kind that we have none of. An archive may hold any kind."""
    kinds = {_kind(name) for name in ours}
    if "archive" in kinds:
        return [name for name in theirs if _kind(name) in {"document", ".md"} - kinds]
    return [
        name
        for name in theirs
        if _kind(name) not in kinds and not (_kind(name) == "archive" and "code" in kinds)
    ]


def is_version_of(name: str, other: str) -> bool:
    """Whether two files are one, in another folder, format or version."""
    return _identity(name) == _identity(other)


def lacking(earlier: Collection[str], later: Collection[str]) -> list[str]:
    """The code and reports of an earlier attempt that nothing in a later one takes the place of.

    A report's successor has its name, in any folder, format or version: `report_v2.pdf` stands for
    `report.docx`, and `appendix.docx` does not. Code is found by what it holds, so its names may
    change: it is enough that the files of tests, and the others, are as many as before.
    """
    kept = set(map(_identity, later))
    # An LMS may call a second `report.pdf` `report-1.pdf`. `part-2` is still not `part-1`.
    kept |= {(role, re.sub(r"-[0-9]+\Z", "", title)) for role, title in kept}
    gone = sorted(name for name in earlier if _identity(name) not in kept)
    before, after = Counter(map(_role, earlier)), Counter(map(_role, later))
    needed = {"code": before["code"], "tests": before["tests"], "archive": 1}
    return [n for n in gone if _role(n) == "report" or after[_role(n)] < needed.get(_role(n), 0)]


def _identity(name: str) -> tuple[str, str]:
    """What the versions of one file have in common."""
    return _role(name), VERSION_MARKS.sub("", fold(stem(posixpath.basename(name))))


def _role(name: str) -> str:
    kind = _kind(name)
    if kind == "code" and "test" in posixpath.basename(name).lower():
        return "tests"
    return "report" if kind in ("document", ".md") else kind


def _kind(name: str) -> str:
    suffix = posixpath.splitext(name)[1].lower()
    if ARCHIVE_SUFFIX.search(name):
        return "archive"
    if suffix in (".py", ".ipynb"):
        return "code"
    # Markdown is a kind apart: a README seldom takes the place of a PDF.
    return "document" if suffix in (".pdf", ".docx", ".odt", ".tex") else suffix
