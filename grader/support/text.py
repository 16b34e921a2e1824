"""Text as people save and type it."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress


def decode(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252. Empty if it is none of them."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")  # nearly every file, and far quicker
    from charset_normalizer import from_bytes

    # With no sample to judge, it takes the first that fits. Its statistics misread valid UTF-8.
    encodings = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False
    )
    return str(found.best() or "")


def is_readable(text: str) -> bool:
    """Text has few zero bytes. A file that a crash has blanked, or a binary one, has many."""
    return 4 * text.count("\0") < len(text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fold(text: str) -> str:
    """Lower case without accents, for comparing names and words."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    accents = [letter for letter in set(letters) if unicodedata.combining(letter)]
    return letters.translate(dict.fromkeys(map(ord, accents))) if accents else letters


def shared_start(texts: Collection[str]) -> str:
    """What they all begin with. Python 3.15 deprecates `os.path.commonprefix`."""
    first, last = min(texts, default=""), max(texts, default="")
    return next((first[:n] for n, letter in enumerate(first) if letter != last[n]), first)
