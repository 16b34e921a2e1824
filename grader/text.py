"""Text as people save and type it."""

import unicodedata
from collections.abc import Collection


def decode(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    return str(from_bytes(data, cp_isolation=encodings, threshold=1.0).best() or "")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fold(text: str) -> str:
    """Lower case without accents, for comparing names and words."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def shared_start(texts: Collection[str]) -> str:
    """What they all begin with. Python 3.15 deprecates `os.path.commonprefix`."""
    first, last = min(texts, default=""), max(texts, default="")
    return next((first[:n] for n, letter in enumerate(first) if letter != last[n]), first)
