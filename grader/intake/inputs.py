"""From a path on the command line to hand-ins."""

import re
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderFault, UserError
from grader.intake import limits
from grader.intake.archives import open_zip
from grader.intake.downloads import download_formats, read_download
from grader.intake.entry import Entry, entry_of, over_the_limits
from grader.intake.listing import Listing, list_folder, list_zip, stored_file
from grader.intake.names import ARCHIVE_SUFFIX, by_student, normalised, unwrapped
from grader.intake.slimming import slimmed
from grader.messages import msg
from grader.results import Author, Files, Submission
from grader.support.text import fold

# What the parts of one project are called, and students are not.
PROJECT_PART = re.compile(
    r"src|code|tests?|test_.*|data|docs?|figures?|images?|img|plots?|results?|resultats?|notebooks?"
    r"|main|utils|readme|rapport|report|requirements|pyproject|setup|license|__init__|conftest"
)
IMPORT = re.compile(rb"^from\s+\.?(\w+)\s+import\b", re.MULTILINE)
FEW = 5
SHAPE = msg("input.class-shape")


def read_input(path: Path) -> list[Entry]:
    """The hand-ins of an LMS download or of a plain folder, zipped or not."""
    listing = _class_listing(path)
    if entries := read_download(listing, path.resolve().name) or _download_inside(path, listing):
        return entries
    zipped = path.is_file()
    students = by_student(_without_wrapping(listing) if zipped else listing)
    # Windows unpacks class.zip into class/class.
    if list(students) == [path.name] and f"{path.name}/" in listing and not zipped:
        return read_input(path / path.name)
    if not students:
        raise UserError(msg("input.no-hand-in", path=path, shape=SHAPE))
    if len(students) <= FEW:
        _refuse_downloads_among(path, listing)
    if _is_one_project(students) or (zipped and len(students) == 1):
        raise UserError(msg("input.one-student", path=path, shape=SHAPE))
    return [entry_of(Submission((Author(id),)), files) for id, files in students.items()]


def read_upload(path: Path) -> Files:
    """One student's folder, archive or file, less its junk and the links that lead outside it."""
    _must_exist(path)
    if path.is_dir():
        listing = list_folder(path, of_class=False)
    else:
        listing = {normalised(path.name): stored_file(path)}
    listing = {name: slimmed(name, stored) for name, stored in listing.items()}
    if excess := over_the_limits(listing):
        raise UserError(
            msg(
                "input.over-limit",
                path=path,
                mb=limits.MAX_SIZE // limits.MB,
                files=limits.MAX_FILES,
                example=excess[0],
            )
        )
    return {name: stored.read() for name, stored in listing.items() if stored.open}


def _must_exist(path: Path) -> None:
    if not (path.is_dir() or path.is_file()):
        raise UserError(msg("input.no-such-path", path=path))


def _class_listing(path: Path) -> Listing:
    _must_exist(path)
    if path.is_dir():
        return list_folder(path, of_class=True)
    if path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
        return list_zip(path)
    if ARCHIVE_SUFFIX.search(path.name):
        raise UserError(msg("input.unpack-first", path=path))
    raise UserError(msg("input.one-file", path=path, shape=SHAPE))


def _download_inside(path: Path, listing: Listing) -> list[Entry]:
    """A folder that holds just the download, and perhaps its worksheet."""
    names = [name for name in listing if not name.lower().endswith((".csv", ".xlsx", ".xls"))]
    return _zipped_download(path / names[0]) if len(names) == 1 and listing[names[0]].open else []


def _zipped_download(path: Path) -> list[Entry]:
    # Or else it is a student's file, under a hand-in's limits, and unpacking says what is wrong.
    with suppress(Exception), path.open("rb") as file:
        open_zip(file)
        return read_download(list_zip(path), path.name)
    return []


def _refuse_downloads_among(path: Path, listing: Listing) -> None:
    for top in sorted({name.partition("/")[0] for name in listing}):
        if top.lower().endswith(".zip") and top in listing and listing[top].open:
            found = _zipped_download(path / top)
        else:
            found = read_download({n: s for n, s in listing.items() if n.startswith(f"{top}/")})
        lms = found[0].submission.origin.lms if len(found) > 1 else None
        if lms and top.startswith(download_formats()[lms].usual_name):
            raise UserError(msg("input.download-inside", top=path / top))


def _without_wrapping(listing: Listing) -> Listing:
    """A zipped class has one folder around it, or none."""
    return {name: stored for name, stored in unwrapped(listing).items() if name}


def _is_one_project(students: dict[str, Listing]) -> bool:
    """Most of its names are those of a project's parts, or of modules that import one another."""
    parts = {id for id in students if PROJECT_PART.fullmatch(fold(id))}
    modules = {id: files[f"{id}.py"] for id, files in students.items() if f"{id}.py" in files}
    for id, stored in list(modules.items())[:40]:
        if stored.open and stored.size < limits.MB:
            with suppress(GraderFault):
                imported = {name.decode() for name in IMPORT.findall(stored.read())}
                if siblings := (imported & modules.keys()) - {id, *sys.stdlib_module_names}:
                    parts |= {id, *siblings}
    return len(parts) >= 2 and 2 * len(parts) > len(students)
