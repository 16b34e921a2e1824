"""Cuts French and English into sentences, and tells those that state something."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import islice, takewhile
from typing import NamedTuple

from grader.documents.filler import (
    BLANK,
    LEADING_NUMBER,
    MEASUREMENT,
    NUMBER,
    is_filler,
    plans_among,
)
from grader.documents.handouts import copied_words, words_of
from grader.documents.model import BOLD, Block, Paragraph, Sentence
from grader.support.text import fold

END = re.compile(
    r"(?=[.?!…)])(?:"  # or the look-behinds would be tried at every letter
    r"(?<!\b[A-Za-z])(?<!\b[Ff]ig)(?<!\b[Cc]f)(?<!\bvs)(?<!\b[Ee]x)(?<!\bal)(?<!\benv)"
    r"(?<!^\d)(?<!^\d\.\d)(?<!^\d\.\d\.\d)(?<!^Q\d)\.[\"”»)]?\s+"
    r"|[?!…](?:\s?[\"”»)])?\s+|(?<=[a-z]{3})\) (?=[A-ZÀ-Ý][a-zé'’]))"
)
BULLET = re.compile(r"(?:[-*+–—>]\s|[•◦▪▫‣●○■·\uf000-\uf8ff|])\s*")
# Old LaTeX fonts set an accent beside its letter.
LOOSE_ACCENT = re.compile(r"[´`ˆ¨¸\u00ad\u200b\ufeff]")
JOINER = re.compile(r"[-‐‑_](?:(?<=_)|(?<=[a-z].)(?=[a-z]))")

GRAMMAR = re.compile(
    r"""(?<!\w)(?:le|la|les|l|un|une|des|du|de|d|au|aux|en|et|ou|ce|cet|cette|ces|son|sa|ses|leurs?
    |notre|nos|mon|ma|mes|chaque|tous?|toutes?|the|an?|of|to|in|and|or|its|their|our|my|each|all
    )\b""",
    re.VERBOSE,
)
# Verbs and the words that tie ideas together: a list of keywords has none.
LINK = re.compile(
    r"""(?<!\w)(?:est|sont|etait|etaient|ete|ont|avons|ai|peut|peuvent|faut|fait|font|doit|reste|permet
    |nous|on|je|j|il|ils|elles?|ca|cela|se|s|ne|n|pas|qui|que|qu|si|car|mais|donc|puis|quand|avec
    |sans|pour|par|dans|sur(?!\ apprent|\ ajust)|sous(?!\ apprent)|entre|vers|plus|moins|trop|tres
    |apres|avant|contre|comme|selon|via|grace|seulement|partout|oui|non(?!\ lin)|jamais|toujours
    |is|are|was|were|be|been|has|have|had|can|cannot|could|does|do|did|we|i|it|they|this|these|that
    |not|no|yes|which|if|because|but|so|then|when|while|with|without|for|by|from|at|as|into|after
    |before|than|more|less|too|very|only|through|between|never|always|uses?|gives?|needs?|makes?
    |(?:help|work|fail|solve|learn|converge|drop|fall|rise|beat|fit|overfit|stall|hurt|fix)(?:e?s|e?d)
    |(?:improve|reduce|increase|decrease|reache|remain|stay|prevent|add|keep|get|take|show)(?:s|e?d)
    |handles|dont
    |aide|marche|echoue|resout|resolu|apprend|appris|converge|baisse|monte|suffit|reduit|ameliore
    |donne|atteint|evite|calcule|applique|utilise|diminue|augmente|stagne|limite
    )\b|[=→⇒≈<>]""",
    re.VERBOSE,
)
# No sentence has "the of" or "les avec". Words in random order often do.
ARTICLE = re.compile(
    r"\b(?:the|les?|la|du) (?=((?:the|of|and|is|to|in|with|we|les?|la|du|des?|et|est|avec|une?) )?)"
)
ROW_OF_NUMBERS = re.compile(r"\d+ \d[\d., %]*")
SEPARATOR = re.compile(r"[,;/|·•]| - | et | and ")
# With these, no pattern of an assignment can take more than linear time.
LONGEST_WORD, LONGEST_SENTENCE = 100, 1200
SHORT = 70
PASTED = 3
COPIED = 0.75
# In a file that is mostly a handout, less is enough where a formula breaks the runs of words.
COPIED_WITH_FORMULA = 0.4
FORMULA = re.compile(r"[=$\\(_^α-ω∂∑≈]")


def plain(text: str) -> str:
    """Text as vocabulary sees it: lower case, without accents, hyphens or underscores."""
    text = LOOSE_ACCENT.sub("", text).replace("’", "'")
    text = text.lower() if text.isascii() else fold(text).replace("œ", "oe").replace("ı", "i")
    return " ".join([word[:LONGEST_WORD] for word in JOINER.sub(" ", text).split()])


def split_sentences(text: str) -> list[str]:
    ends = [found.end() for found in END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [
        cut
        for piece in pieces
        for start in range(0, len(piece), LONGEST_SENTENCE)
        if (cut := piece[start : start + LONGEST_SENTENCE].strip())
    ]


def is_prose(text: str) -> bool:
    """Whether a sentence in plain form states something, however tersely."""
    if is_filler(text):
        return False
    if ROW_OF_NUMBERS.fullmatch(text):
        return bool(MEASUREMENT.search(text))
    text = LEADING_NUMBER.sub("", text)
    words = words_of(text)
    if len(set(words)) < min(0.4 * len(words), 20):
        return False
    numbers, pieces = len(NUMBER.findall(text)), SEPARATOR.split(text)
    enough = int(max(len(words) / 8, len(pieces) / 4)) + 1
    links, grammar = (len([*islice(kind.finditer(text), enough)]) for kind in (LINK, GRAMMAR))
    if len(words) >= 12 and links + grammar + numbers < len(words) / 8:
        return False
    if len(pieces) >= 4 and len(words) < 3.5 * len(pieces) and links + numbers < len(pieces) / 4:
        return False
    if numbers:
        if MEASUREMENT.search(text):  # "Accuracy: 96 %", or a row of a table
            return len(words) + numbers >= 2
        return bool(words) and len(words) + numbers >= 3
    # Without a full stop or a link, a line of nouns is a title.
    closed = text.endswith((".", "!", ";")) or ":" in text[:-1]
    if links and re.search(r"\w ?: .+=", text):  # a formula behind its name
        return True
    if links:
        return len(words) >= (2 if text.endswith(".") else 3 if closed else 5)
    labelled = bool(GRAMMAR.search(text.partition(":")[2]))
    return grammar > 0 and len(words) >= (4 if labelled else 5 if closed else 10)


def paragraphs_of(
    file: str, blocks: Iterable[Block], ngrams: Set[int]
) -> tuple[tuple[Paragraph, ...], bool]:
    """The paragraphs of a file, and whether the file is mostly a handout."""
    cut = [(block, pieces) for block in blocks if (pieces := list(_pieces(block.text, ngrams)))]
    every = [piece for _, pieces in cut for piece in pieces]
    handout = sum(p.copied for p in every) > max(150, 0.6 * sum(p.words for p in every))
    cut = list(_with_lists_joined(cut, handout))
    body = [piece for block, pieces in cut if not block.level for piece in pieces]
    stated = _statements([piece for piece in body if not _is_copied(piece, handout)])

    paragraphs = []
    heading = lead = ""
    marked = False
    for block, pieces in cut:
        title, item = bool(block.level), bool(BULLET.match(block.text))
        sentences = []
        for piece in pieces:
            copied = _is_copied(piece, handout)
            prose = not (title or copied) and piece.plain in stated
            sentences.append(
                Sentence(piece.text, piece.plain, file, heading, copied, prose, title, lead, item)
            )
            if not prose and piece.words and len(piece.text) < SHORT:
                lead = piece.plain
        if title or (not (item or marked) and len(sentences) == 1 and _is_title(sentences[0])):
            heading, lead = " ".join(sentence.plain for sentence in sentences), ""
            marked = 1 < block.level < BOLD or (marked and title)
        elif sentences[-1].prose and sentences[-1].text.endswith(".") and not item:
            lead = ""
        text = " ".join(piece.text for piece in pieces)
        paragraphs.append(Paragraph(text, tuple(sentences), block.level))
    return tuple(paragraphs), handout


class _Piece(NamedTuple):
    text: str
    plain: str
    words: int
    copied: int


_Cut = tuple[Block, list[_Piece]]


def _with_lists_joined(cut: list[_Cut], handout: bool) -> Iterator[_Cut]:
    """A line that ends in a colon and the bullets that complete it are one sentence."""
    index = 0
    while index < len(cut):
        block, (*before, lead) = cut[index]
        index += 1
        opens = lead.plain.endswith(":") and lead.words >= 3 and LINK.search(lead.plain)
        if opens and not (block.level or BULLET.match(block.text) or _is_copied(lead, handout)):
            bullets = list(takewhile(_is_fragment, (cut[i] for i in range(index, len(cut)))))
            items = [pieces[0] for _, pieces in bullets]
            text = f"{lead.text} {', '.join(item.text for item in items)}"
            words = lead.words + sum(item.words for item in items)
            whole = _Piece(
                text, plain(text), words, lead.copied + sum(item.copied for item in items)
            )
            if len(text) < LONGEST_SENTENCE and is_prose(whole.plain):
                lead, index = whole, index + len(items)
        yield block, [*before, lead]


def _is_fragment(line: _Cut) -> bool:
    """An item that has an article, unlike a keyword, and yet states nothing alone."""
    block, (piece, *more) = line
    if more or block.level or block.text.startswith("|") or not BULLET.match(block.text):
        return False
    return bool(GRAMMAR.search(piece.plain)) and not (
        is_prose(piece.plain) or is_filler(piece.plain)
    )


def _statements(pieces: list[_Piece]) -> set[str]:
    """The sentences that are prose, seen among all the others of their file."""
    followers = ARTICLE.findall(" ".join(piece.plain for piece in pieces))
    if sum(map(bool, followers)) > max(4, len(followers) / 8):
        return set()
    # The same sentence pasted under each heading says nothing under any.
    times = Counter(piece.plain[-SHORT:] for piece in pieces)
    kept = [p for p in pieces if p.words <= 5 or times[p.plain[-SHORT:]] < PASTED]
    stated = {p.plain for p in kept if is_prose(p.plain) and not BLANK.search(p.text)}
    others = (p for p in kept if p.plain not in stated and "?" not in p.plain[-3:])
    fillers = sum(is_filler(p.plain) or bool(BLANK.search(p.text)) for p in others)
    return stated - plans_among(stated, fillers)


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
    text = " ".join(text[bullet.end() if bullet else 0 :].replace("|", " ").split())
    for sentence in split_sentences(text):
        form = plain(sentence)
        words = words_of(form)
        yield _Piece(sentence, form, len(words), copied_words(words, ngrams))


def _is_title(line: Sentence) -> bool:
    first = next((letter for letter in line.text if letter.isalpha()), "")
    short = len(line.text) < SHORT and not line.text.endswith((".", ",", ";"))
    return short and first.isupper() and not line.prose and "=" not in line.text
