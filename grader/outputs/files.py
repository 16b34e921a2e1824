"""Writing an output so that a reader sees the old file or the new one, and never half of one."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from grader.errors import GraderFault, UserError
from grader.messages import Message, msg, os_cause
from grader.support.disk import swapped_in

LOCK_SECONDS = 600
REFRESH = msg("outputs.then-adjust")


def write_file(path: Path, content: bytes, then: Message = REFRESH) -> None:
    """`then` is what the user does after an error, once its cause is gone."""
    with replacing(path, then) as partial:
        partial.write_bytes(content)


@contextmanager
def replacing(path: Path, then: Message = REFRESH) -> Iterator[Path]:
    """Gives the file to write, which takes the place of `path` once it is whole."""
    with explaining(path.parent, then):
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
    with explaining(path, then), swapped_in(path) as partial:
        yield partial


@contextmanager
def explaining(path: Path, then: Message = REFRESH) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise UserError(msg("outputs.in-use", path=path, then=then)) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise GraderFault(msg("outputs.disk-full", path=path)) from error
        raise UserError(msg("outputs.cannot-use", path=path, cause=os_cause(error))) from None


@contextmanager
def taking_turns(folder: Path, name: str) -> Iterator[None]:
    """Whoever writes last must have read last, or old grades would replace newer ones."""
    lock = FileLock(folder / f".{name}.lock", timeout=LOCK_SECONDS)
    with explaining(folder):
        try:
            lock.acquire(poll_interval=0.01)
        except TimeoutError:
            raise GraderFault(msg("outputs.stuck", folder=folder)) from None
    try:
        yield
    finally:
        lock.release()


def sizes_of(*paths: Path) -> list[int]:
    """Tell a file that was deleted or cut short from the one that we wrote."""
    return [path.stat().st_size if path.is_file() else -1 for path in paths]
