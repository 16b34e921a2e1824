"""Cuts French and English into sentences, and tells those that state something."""

import re
from collections.abc import Iterable, Set

from grader.documents.handouts import copied_words, words_of
from grader.documents.model import Block, Paragraph, Sentence
from grader.text import fold

END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\b[Ff]ig)(?<!\b[Cc]f)(?<!\bvs)(?<!\b[Ee]x)(?<!\bal)(?<!\benv)"
    r"(?<!^\d)(?<!^\d\.\d)(?<!^\d\.\d\.\d)(?<!^Q\d)\.[\"”»)]?\s+"
    r"|[?!…](?:\s?[\"”»)])?\s+"
)
BULLET = re.compile(r"(?:[-*+–—>]\s|[•◦▪▫‣●○■·\uf000-\uf8ff|])\s*")
# Old LaTeX fonts set an accent beside its letter.
LOOSE_ACCENT = re.compile(r"[´`ˆ¨¸\u00ad\u200b\ufeff]")
JOINER = re.compile(r"(?<=[a-z])[-‐‑](?=[a-z])|_")

GRAMMAR = re.compile(
    r"""\b(?:le|la|les|l|un|une|des|du|de|d|au|aux|en|et|ou|ce|cet|cette|ces|son|sa|ses|leurs?
    |notre|nos|mon|ma|mes|chaque|tous?|toutes?|the|an?|of|to|in|and|or|its|their|our|my|each|all
    )\b""",
    re.VERBOSE,
)
# Verbs and the words that tie ideas together: a list of keywords has none.
LINK = re.compile(
    r"""\b(?:est|sont|etait|etaient|ete|ont|avons|ai|peut|peuvent|faut|fait|font|doit|reste|permet
    |nous|on|je|j|il|ils|elles?|ca|cela|se|s|ne|n|pas|qui|que|qu|si|car|mais|donc|puis|quand|avec
    |sans|pour|par|dans|sur(?!\ apprent|\ ajust)|sous(?!\ apprent)|entre|vers|plus|moins|trop|tres
    |apres|avant|contre|comme|selon|via|grace|seulement|partout|oui|non(?!\ lin)|jamais|toujours
    |is|are|was|were|be|been|has|have|had|can|cannot|could|does|do|did|we|i|it|they|this|these|that
    |not|no|yes|which|if|because|but|so|then|when|while|with|without|for|by|from|at|as|into|after
    |before|than|more|less|too|very|only|through|between|never|always|uses?|gives?|needs?|makes?
    )\b|[=→⇒≈<>]""",
    re.VERBOSE,
)
NUMBER = re.compile(r"(?<![a-z\d.])\d+(?:[.,]\d+)?(?![a-z]{2}|d\b)")
LEADING_NUMBER = re.compile(r"^\W{0,3}(?:q ?)?\d[\d.]*\W*")
SEPARATOR = re.compile(r"[,;/|·•]| - | et | and ")
CODE = re.compile(r"^(?:def|class|import|from \S+ import|return|print ?\(|self\.|plt\.|pip |\$ )")
PLACEHOLDER = re.compile(
    r"""\b(?:todo|tbd|fixme|lorem|ipsum|bla\ ?bla|xxx+|placeholder
    |a\ (?:completer|rediger|remplir)|a\ (?:faire|venir|ecrire)\W*$|pas\ eu\ le\ temps
    |(?:ne\ sais|sais)\ pas|aucune\ idee|no\ idea|do(?:n't|\ not)\ know|(?:no|not\ have)\ time
    |(?:ran|run)\ out\ of\ time|coming\ soon|goes\ here|(?:votre|ma)\ reponse\ ici|your\ answer
    |(?:to|will)\ be\ (?:written|completed|added|filled|done))""",
    re.VERBOSE,
)
# An instruction, or a promise of content, is not the content.
ORDER = re.compile(
    r"""^\W*(?:(?:expliqu|decriv|present|discut|indiqu|donn|resum|ajout|inser|redig|ecriv|parl|test
    |essay|comment|rappel|compar|analys)ez|expliquer|decrire|presenter|discuter|parler|inserer
    |tester\ d'autres|explain|describe|discuss|insert|write|summari[sz]e|talk|try\ other
    |test\ other)\b""",
    re.VERBOSE,
)
PROMISE = re.compile(
    r"""\b(?:(?:cette|la\ presente)\ (?:section|partie)|this\ (?:section|part|chapter))
      \ (?:va|vise|presente|decrit|traite|parle|aborde|porte|contient|est\ consacree|explique|expose
      |will|presents|describes|covers|discusses|deals|is\ about|contains|explains|talks)
    |\b(?:allons|vais|va)\ (?:\w+\ )?(?:presenter|parler|decrire|voir|aborder|discuter|expliquer)
    |\b(?:nous|on|je)\ (?:y\ )?(?:parl|abord|presenter|decrir|discut|evoqu|verr)\w+
    |\b(?:we|i)\ (?:will|shall|are\ going\ to|am\ going\ to)\ (?:\w+\ )?
      (?:present|describe|discuss|talk|see|cover|explain|look)
    |\b(?:we|i)\ (?:\w+\ )?(?:discuss|talk\ about)\b
    |\b(?:sera|seront|est|sont)\ (?:\w+\ )?(?:presente|decrit|aborde|discute|detaille|evoque)e?s?\b
    |\b(?:will\ be|is|are)\ (?:\w+\ )?(?:presented|described|discussed|covered|detailed)\b""",
    re.VERBOSE,
)
COPIED = 0.75
# In a file that is mostly a handout, less is enough: its formulas break the runs of words.
COPIED_IN_HANDOUT = 0.4


def plain(text: str) -> str:
    """Text as vocabulary sees it: lower case, without accents, hyphens or underscores."""
    text = LOOSE_ACCENT.sub("", text).replace("’", "'")
    text = text.lower() if text.isascii() else fold(text).replace("œ", "oe").replace("ı", "i")
    return " ".join(JOINER.sub(" ", text).split())


def split_sentences(text: str) -> list[str]:
    ends = [found.end() for found in END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece.strip() for piece in pieces if piece.strip()]


def is_filler(text: str) -> bool:
    """A question, an instruction, a promise of content, a placeholder or code; in plain form."""
    text = LEADING_NUMBER.sub("", text)
    return bool(
        text.rstrip('"”»)* ').endswith("?")
        or CODE.match(text)
        or ORDER.match(text)
        or PLACEHOLDER.search(text)
        or (PROMISE.search(text) and len(NUMBER.findall(text)) < 2)
    )


def is_prose(text: str) -> bool:
    """Whether a sentence in plain form states something, however tersely."""
    if is_filler(text):
        return False
    text = LEADING_NUMBER.sub("", text)
    words = words_of(text)
    if not words or len(set(words)) < min(0.4 * len(words), 20):
        return False
    numbers, links = len(NUMBER.findall(text)), len(LINK.findall(text))
    grammar = len(GRAMMAR.findall(text))
    if len(words) >= 12 and links + grammar + numbers < len(words) / 8:
        return False
    pieces = SEPARATOR.split(text)
    if len(pieces) >= 4 and len(words) < 3.5 * len(pieces) and links + numbers < len(pieces) / 4:
        return False
    if numbers:
        return len(words) + numbers >= 3
    # Without a full stop or a link, a line of nouns is a title.
    closed = text.endswith((".", "!", ";")) or ":" in text[:-1]
    if links:
        return len(words) >= (3 if closed else 5)
    return grammar > 0 and len(words) >= (5 if closed else 10)


def paragraphs_of(
    file: str, blocks: Iterable[Block], ngrams: Set[int]
) -> tuple[tuple[Paragraph, ...], bool]:
    """The paragraphs of a file, and whether the file is mostly a handout."""
    cut = []
    total = total_copied = 0
    for block in blocks:
        bullet = BULLET.match(block.text)
        text = " ".join(block.text[bullet.end() if bullet else 0 :].replace("|", " ").split())
        pieces = []
        for piece in split_sentences(text):
            form = plain(piece)
            words = words_of(form)
            copied = copied_words(words, ngrams)
            total, total_copied = total + len(words), total_copied + copied
            pieces.append((piece, form, copied / max(1, len(words))))
        if pieces:
            cut.append((text, block.level, bool(bullet), pieces))
    handout = total_copied > max(150, 0.6 * total)
    enough = COPIED_IN_HANDOUT if handout else COPIED

    paragraphs = []
    heading = ""
    seen: set[str] = set()
    for text, level, is_item, pieces in cut:
        sentences = []
        for piece, form, share in pieces:
            # A sentence that is pasted again under each heading counts once.
            again = len(form) > 60 and form in seen
            seen.add(form)
            prose = not (level or again or share >= enough) and is_prose(form)
            sentences.append(Sentence(piece, form, file, heading, share >= enough, prose))
        if level or (not is_item and len(sentences) == 1 and _is_bare_title(sentences[0])):
            heading = " ".join(sentence.plain for sentence in sentences)
        paragraphs.append(Paragraph(text, tuple(sentences), level))
    return tuple(paragraphs), handout


def _is_bare_title(line: Sentence) -> bool:
    first = next((letter for letter in line.text if letter.isalpha()), "")
    short = len(line.text) < 70 and not line.text.endswith((".", ",", ";"))
    return short and first.isupper() and not line.prose and "=" not in line.text
