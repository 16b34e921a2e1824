"""Writing an output so that a reader sees the old file or the new one, and never half of one."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from grader.errors import GraderFault, UserError
from grader.support.disk import swapped_in

LOCK_SECONDS = 600
REFRESH = "run `grader adjust` on the output folder"


def write_file(path: Path, content: bytes, then: str = REFRESH) -> None:
    """`then` is what the user does after an error, once its cause is gone."""
    with replacing(path, then) as partial:
        partial.write_bytes(content)


@contextmanager
def replacing(path: Path, then: str = REFRESH) -> Iterator[Path]:
    """Gives the file to write, which takes the place of `path` once it is whole."""
    with explaining(path.parent, then):
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
    with explaining(path, then), swapped_in(path) as partial:
        yield partial


@contextmanager
def explaining(path: Path, then: str = REFRESH) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise UserError(
            f"{path} is open in another program, such as Excel, or is read-only: "
            f"close it or make it writable, then {then}."
        ) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise GraderFault(
                f"Cannot write {path}: the disk is full. The gradebook is intact: "
                "free some space and run the command again."
            ) from error
        raise UserError(
            f"Cannot use {path} ({error.strerror}): move what is in the way, or use another folder."
        ) from None


@contextmanager
def taking_turns(folder: Path, name: str) -> Iterator[None]:
    """Whoever writes last must have read last, or old grades would replace newer ones."""
    lock = FileLock(folder / f".{name}.lock", timeout=LOCK_SECONDS)
    with explaining(folder):
        try:
            lock.acquire(poll_interval=0.01)
        except TimeoutError:
            raise GraderFault(f"Another grader is stuck writing in {folder}: stop it.") from None
    try:
        yield
    finally:
        lock.release()


def sizes_of(*paths: Path) -> list[int]:
    """Tell a file that was deleted or cut short from the one that we wrote."""
    return [path.stat().st_size if path.is_file() else -1 for path in paths]
