"""Cuts French and English into sentences, and tells those that state something."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from grader.documents.filler import LEADING_NUMBER, MEASUREMENT, UNFILLED, has_blank, is_filler
from grader.documents.handouts import COPIED, copied_words, words_of
from grader.documents.model import BOLD, Block, Paragraph, Place, Sentence
from grader.support.text import fold

END = re.compile(
    r"(?=[.?!…)])(?:"  # or the look-behinds would be tried at every letter
    r"(?<!\b[A-Za-z])(?<!\b[Ff]ig)(?<!\b[Cc]f)(?<!\bvs)(?<!\b[Ee]x)(?<!\bal)(?<!\benv)"
    r"(?<!^\d)(?<!^\d\.\d)(?<!^\d\.\d\.\d)(?<!^Q\d)\.[\"”»)]?\s+"
    r"|[?!…](?:\s?[\"”»)])?\s+|(?<=[a-z]{3})\) (?=[A-ZÀ-Ý][a-zé'’]))"
)
LEADER = re.compile(r"\. ?(?:\. ?){3,}")
BULLET = re.compile(r"(?:[-*+–—>]\s|[•◦▪▫‣●○■·\uf000-\uf8ff|])\s*")
# Old LaTeX fonts set an accent beside its letter.
LOOSE_ACCENT = re.compile(r"[´`ˆ¨¸\u00ad\u200b\ufeff]")
JOINER = re.compile(r"[-‐‑_](?:(?<=_)|(?<=[a-z].)(?=[a-z]))")

# Any long sentence has some of these. A string of keywords has none.
GRAMMAR = re.compile(
    r"""(?<!\w)(?:les?|la|l|une?|des?|du|d|aux?|en|et|ou|ce|sa|son|est|sont|on|nous|il|que?|par|pour
    |avec|sur|the|an?|of|to|in|and|or|its?|is|are|we|i|by|for|with|that)\b""",
    re.VERBOSE,
)
# No sentence has "the of" or "les avec". Words in random order often do.
ARTICLE = re.compile(
    r"\b(?:the|les?|la|du) (?=((?:the|of|and|is|to|in|with|we|les?|la|du|des?|et|est|avec|une?) )?)"
)
NUMBER = re.compile(r"\d(?<![a-z\d.]\d)\d*(?:[.,]\d+)?(?![a-z]{2}|d\b)")
ROW_OF_NUMBERS = re.compile(r"\d+ \d[\d., %]*")
SEPARATOR = re.compile(r"[,;/|·•]| - | et | and ")
# With these, no pattern of an assignment can take more than linear time.
LONGEST_WORD, LONGEST_SENTENCE = 100, 1200
SHORT = 70
PASTED = 3
# In a file that is mostly a handout, less is enough where a formula breaks the runs of words.
COPIED_WITH_FORMULA = 0.4
FORMULA = re.compile(r"[=$\\(_^α-ω∂∑≈]")


def plain(text: str) -> str:
    """Text as vocabulary sees it: lower case, without accents, hyphens or underscores."""
    text = LOOSE_ACCENT.sub("", text).replace("’", "'")
    text = text.lower() if text.isascii() else fold(text).replace("œ", "oe").replace("ı", "i")
    words = JOINER.sub(" ", text).split()
    if len(text) > LONGEST_WORD and max(map(len, words), default=0) > LONGEST_WORD:
        words = [word[:LONGEST_WORD] for word in words]
    return " ".join(words)


def split_sentences(text: str) -> list[str]:
    ends = [found.end() for found in END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [
        cut
        for piece in pieces
        for start in range(0, len(piece), LONGEST_SENTENCE)
        if (cut := piece[start : start + LONGEST_SENTENCE].strip())
    ]


def is_prose(text: str, listed: bool = False) -> bool:
    """Whether a sentence in plain form states something, however tersely.

    It needs fewer words if it is `listed` under a line or a small heading that it completes.
    """
    if is_filler(text):
        return False
    if ROW_OF_NUMBERS.fullmatch(text):
        return bool(MEASUREMENT.search(text))
    text = LEADING_NUMBER.sub("", text)
    words = words_of(text)
    if len(set(words)) < min(0.4 * len(words), 20):
        return False
    numbers, pieces = len(NUMBER.findall(text)), SEPARATOR.split(text)
    if len(words) >= 12 and len(GRAMMAR.findall(text)) + numbers < len(words) / 20:
        return False
    if MEASUREMENT.search(text):  # "Accuracy: 96 %", or a row of a table
        return len(words) + numbers >= 2
    if numbers:
        return bool(words) and len(words) + numbers >= 3
    if len(pieces) >= 4 and len(words) < 2.5 * len(pieces):
        return False
    # Without a full stop or a colon, a short line is a title.
    closed = text.endswith((".", "!", ";"))
    labelled = ":" in text[:-1]
    return len(words) >= (2 if listed or (closed and labelled) else 3 if closed or labelled else 6)


def paragraphs_of(
    file: str, blocks: Iterable[Block], ngrams: Set[int]
) -> tuple[tuple[Paragraph, ...], bool]:
    """The paragraphs of a file, and whether the file is mostly a handout."""
    cut = [(block, pieces) for block in blocks if (pieces := list(_pieces(block.text, ngrams)))]
    every = [piece for _, pieces in cut for piece in pieces]
    handout = sum(p.copied for p in every) > max(150, 0.6 * sum(p.words for p in every))
    body = [piece for block, pieces in cut if not block.level for piece in pieces]
    scrambled = _is_scrambled([piece for piece in body if not _is_copied(piece, handout)])
    # A sentence that is pasted again and again says something the first time only.
    times = Counter(_ending(piece) for piece in body if piece.words > 5)
    said: set[str] = set()

    paragraphs = []
    heading = typed_heading = lead = ""
    marked = introduced = False
    for number, (block, pieces) in enumerate(cut, 1):
        title, item = bool(block.level), bool(BULLET.match(block.text))
        place = Place(typed_heading, block.page, block.cell, number, block.box)
        blanks = {piece.text for piece in pieces if has_blank(piece.text)}
        unfinished = 3 * len(blanks) >= len(pieces) and any(map(UNFILLED.search, blanks))
        sentences = []
        for piece in pieces:
            copied, ending = _is_copied(piece, handout), _ending(piece)
            pasted = ending in said and times[ending] >= PASTED
            said.add(ending)
            # Beside a blank, only a measurement shows that a sentence is no part of the template.
            blank = piece.text in blanks or (unfinished and not MEASUREMENT.search(piece.plain))
            own = not (title or copied or pasted or scrambled or blank)
            prose = own and is_prose(piece.plain, listed=item and introduced)
            sentences.append(
                Sentence(*piece[:2], file, heading, copied, prose, title, lead, item, place)
            )
            if not prose and piece.words and len(piece.text) < SHORT:
                lead = piece.plain
        text = " ".join(piece.text for piece in pieces)
        if not item:
            introduced = block.level > 2 or text.endswith(":")
        if title or (not (item or marked) and len(sentences) == 1 and _is_title(sentences[0])):
            heading, lead = " ".join(sentence.plain for sentence in sentences), ""
            typed_heading = text[:SHORT]
            marked = 1 < block.level < BOLD or (marked and title)
        elif sentences[-1].prose and sentences[-1].text.endswith(".") and not item:
            lead = ""
        paragraphs.append(Paragraph(text, tuple(sentences), block.level))
    return tuple(paragraphs), handout


class _Piece(NamedTuple):
    text: str
    plain: str
    words: int
    copied: int


def _ending(piece: _Piece) -> str:
    return LEADING_NUMBER.sub("", piece.plain)[-SHORT:]


def _is_scrambled(pieces: list[_Piece]) -> bool:
    followers = ARTICLE.findall(" ".join(piece.plain for piece in pieces))
    return sum(map(bool, followers)) > max(4, len(followers) / 8)


def _is_copied(piece: _Piece, in_handout: bool) -> bool:
    share = piece.copied / max(1, piece.words)
    if in_handout and not piece.words:  # its numbers, which have no hashes
        return bool(MEASUREMENT.search(piece.plain))
    if in_handout and FORMULA.search(piece.plain):
        bare = "=" in piece.plain and (piece.words < 3 or not GRAMMAR.search(piece.plain))
        return bare or share >= COPIED_WITH_FORMULA
    return share >= COPIED


def _pieces(text: str, ngrams: Set[int]) -> Iterator[_Piece]:
    bullet = BULLET.match(text)
    text = LEADER.sub("....", text)
    text = " ".join(text[bullet.end() if bullet else 0 :].replace("|", " ").split())
    for sentence in split_sentences(text):
        form = plain(sentence)
        words = words_of(form)
        yield _Piece(sentence, form, len(words), copied_words(words, ngrams))


def _is_title(line: Sentence) -> bool:
    first = next((letter for letter in line.text if letter.isalpha()), "")
    short = len(line.text) < SHORT and not line.text.endswith((".", ",", ";"))
    return short and first.isupper() and not line.prose and "=" not in line.text
