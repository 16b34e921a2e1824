"""Lists a folder or a zip on the instructor's disk, without reading the files in it."""

import os
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from msgspec import Struct

from grader.errors import GraderFault, UserError
from grader.intake.archives import is_zip_folder, is_zip_link, zip_name
from grader.intake.names import (
    CONDA_MARK,
    JUNK_FOLDERS,
    OWN_WORK,
    free_name,
    leads_outside,
    normalised,
    without_junk,
)
from grader.messages import msg, os_cause, tell


class Stored(Struct, frozen=True):
    """A file that can be read later."""

    size: int
    open: Callable[[], IO[bytes]] | None
    """None for a link or a path that leads outside the hand-in."""
    where: str
    clone: Path | None = None
    """The outermost folder around it that has a Git history, below the one that was listed."""

    def read(self) -> bytes:
        assert self.open
        try:
            with self.open() as file:
                # zipfile decompresses as much as it is asked for; a file on disk may have grown.
                return file.read(self.size + 1 if isinstance(file, zipfile.ZipExtFile) else -1)
        except (GraderFault, UserError):
            raise
        except Exception as error:  # OSError, or one of zipfile's many for a damaged download
            raise GraderFault(
                msg("input.cannot-read", where=self.where, error=str(error))
            ) from error


Listing = dict[str, Stored]
"""By path. A folder at the top also appears as `name/`, so that an empty one is not lost."""

FOLDER = Stored(0, None, "")


def stored_file(path: Path, clone: Path | None = None) -> Stored:
    return Stored(path.stat().st_size, lambda: path.open("rb"), str(path), clone)


def list_folder(root: Path, *, of_class: bool) -> Listing:
    """In a class's folder, a link may lead only to the same student's files."""
    root = root.resolve()
    listing: Listing = {}
    for name, stored in _walk(root, of_class):
        listing[free_name(name, listing)] = stored
    return {name: listing[name] for name in sorted(without_junk(listing))}


def _walk(root: Path, of_class: bool) -> Iterator[tuple[str, Stored]]:
    pending: list[tuple[Path, str, Path, Path | None]] = [(root, "", root, None)]
    while pending:
        folder, prefix, bound, clone = pending.pop()
        try:
            with os.scandir(folder) as scan:
                children = sorted(scan, key=lambda child: child.name)
            names = {child.name for child in children}
            if prefix and not clone and any(map(_is_git_history, children)):
                clone = folder
            if of_class and prefix.count("/") == 1:
                if "gradebook.sqlite" in names:  # the output of an earlier run
                    continue
                yield prefix, Stored(0, None, "", clone)
            if CONDA_MARK in names:
                children = [child for child in children if OWN_WORK.fullmatch(child.name)]
            for child in children:
                if child.name in JUNK_FOLDERS:
                    continue
                path, name = Path(child.path), prefix + normalised(child.name)
                at_top = of_class and not prefix
                if _is_link(child):
                    path = Path(os.path.realpath(path))
                    if at_top or not path.is_relative_to(bound):
                        yield name, Stored(0, None, child.path)
                    elif path.is_file():
                        yield name, stored_file(path)
                elif child.is_dir():
                    pending.append((path, name + "/", path if at_top else bound, clone))
                elif child.is_file():
                    yield name, stored_file(path, clone)
        except OSError as error:
            if not prefix:
                raise UserError(
                    msg("input.cannot-read-folder", folder=root, cause=os_cause(error))
                ) from error
            # The fault is raised when this student's turn comes, and stops nobody else.
            yield prefix + "?", Stored(0, partial(_raise, error), str(folder))


def _is_git_history(child: os.DirEntry[str]) -> bool:
    return child.name == ".git" and child.is_dir(follow_symlinks=False)


def _is_link(child: os.DirEntry[str]) -> bool:
    windows_junction = 0xA0000003
    tag = getattr(child.stat(follow_symlinks=False), "st_reparse_tag", 0) if os.name == "nt" else 0
    return child.is_symlink() or tag == windows_junction


def _raise(error: OSError) -> IO[bytes]:
    raise error


def list_zip(path: Path) -> Listing:
    """The zip stays open for as long as one of its files can still be read."""
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise UserError(msg("input.cannot-open", path=path, error=str(error))) from error
    listing: Listing = {}
    for info in archive.filelist:
        name = zip_name(info).lstrip("/")
        if leads_outside(name):
            raise UserError(msg("input.path-leads-outside", path=path, name=name))
        if info.flag_bits & 1:
            raise UserError(msg("input.needs-password", path=path))
        if is_zip_folder(info):
            listing[name + "/"] = FOLDER
        else:
            opener = None if is_zip_link(info) else partial(archive.open, info)
            listing[free_name(name, listing)] = Stored(
                info.file_size, opener, tell("input.file-in-archive", name=name, path=path)
            )
    listing.pop("./", None)
    return {name: listing[name] for name in sorted(without_junk(listing))}
