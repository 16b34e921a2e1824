"""Compiles the modules that are sent to a sandbox, which Python's own cache does not reach."""

import hashlib
import marshal
from contextlib import suppress
from functools import lru_cache
from importlib.util import MAGIC_NUMBER

import msgspec

from grader.support.disk import swapped_in
from grader.support.paths import cache_dir

Sources = tuple[tuple[str, bytes], ...]
"""Each module's name and text."""


@lru_cache(maxsize=8)
def bytecode_of(sources: Sources) -> dict[str, bytes]:
    """Each module's code, after the magic number of this Python. It is kept in the cache folder.

    A sandbox that has another Python compiles the text itself.
    """
    key = hashlib.sha256(msgspec.msgpack.encode((MAGIC_NUMBER, sources))).hexdigest()[:16]
    name = f"bytecode-{key}.msgpack"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode((cache_dir() / name).read_bytes(), type=dict[str, bytes])
    compiled = {module: _compiled(module, text) for module, text in sources}
    with suppress(OSError), swapped_in(cache_dir() / name) as partial:
        partial.write_bytes(msgspec.msgpack.encode(compiled))
    return compiled


def _compiled(module: str, text: bytes) -> bytes:
    try:
        code = compile(text, f"<{module}>", "exec", dont_inherit=True, optimize=0)
    except SyntaxError:
        return b""  # the sandbox may have a newer Python, and else it says so
    return MAGIC_NUMBER + marshal.dumps(code)
