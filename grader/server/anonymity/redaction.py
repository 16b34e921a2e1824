"""Takes names, ids, e-mail addresses and file names out of a text, and leaves the rest as it is.

Any student's whole name goes, in either order. A first name alone, a surname alone or a short id
goes only if it is that of someone whom the page is about: in a large class, Adam and Xavier are
students as well as algorithms.
"""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import quote_plus, unquote_plus

from grader.gradebook.people import words_of
from grader.results import Author
from grader.server.anonymity.pseudonyms import LONGEST_NAME, SUFFIX, WORD, Pseudonyms
from grader.support.text import fold

HIDDEN = "███"
# In code, `x@self.w` is a product of matrices.
EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@(?!self\.)(?:[\w-]{2,63}\.){1,4}(?:[a-z]{2}|com|edu|org|net)\b"
)
HOME_FOLDER = re.compile(r"(?:/home/|[/\\]Users[/\\]{1,2})([^/\\\n]{1,64})(?=[/\\])")
"""A path, such as a traceback's, has its owner's login."""
# An accent may be a character of its own, as in the file names of macOS.
TYPED_WORD = re.compile("(?:[^\\W_]|[\u0300-\u036f])+")
BETWEEN_WORDS = re.compile(r"[ \u00a0_.,'’@-]{1,2}")
ID_OF_LABEL = re.compile(r" \[([^\[\]\n]{1,300})\]")
"""Staff are told of someone as `Name [id]`."""
ENDING = re.compile(r"\.[A-Za-z0-9]{1,5}(?![A-Za-z0-9])")
TAG = re.compile(r"(<[^<>]*>)")
ATTRIBUTE = re.compile(r'\b(alt|title|data-file|data-excerpt|src)="([^"]*)"')
FILE_IN_ADDRESS = re.compile(r"(?<=[?&]file=)[^&]*")
WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
SHORTEST_WORD, SHORTEST_OWN_NUMBER = 3, 4

Span = tuple[int, int]


class Redaction:
    def __init__(
        self, pseudonyms: Pseudonyms, own: Collection[Author], files: Iterable[str]
    ) -> None:
        """`own` are the students whom the page is about, and `files` the paths to look for."""
        self._pseudonyms = pseudonyms
        ids = {written for person in own for written in (person.id, person.id.lstrip("0"))}
        self._ids = {fold(id) for id in ids if _is_distinctive(id)}
        names = {person.name or person.id.partition("@")[0] for person in own}
        self._words = {
            word
            for name in names
            for word in words_of(name) | words_of(name.lower().translate(WITHOUT_UMLAUTS))
            if len(word) >= SHORTEST_WORD and not word.isdigit()
        }
        self._paths = set(files)
        files = {name for path in self._paths for name in (path, path.rpartition("/")[2])}
        self._files = {name for name in files if SUFFIX.search(name)}
        self._lengths = sorted(set(map(len, self._files)), reverse=True)

    def text(self, text: str) -> str:
        if text in self._paths:
            return self._pseudonyms.of_file(text)
        pieces, at = list[str](), 0
        for start, end in self._file_spans(text):
            pieces += self._without_names(text[at:start]), self._pseudonyms.of_file(text[start:end])
            at = end
        return "".join([*pieces, self._without_names(text[at:])])

    def markup(self, markup: str) -> str:
        """For the view of a file, which has been cleaned: no `<` or `"` in it is a student's."""
        pieces = TAG.split(markup)
        pieces[::2] = map(self._escaped, pieces[::2])
        pieces[1::2] = (ATTRIBUTE.sub(self._attribute, tag) for tag in pieces[1::2])
        return "".join(pieces)

    def restored(self, edited: str, original: str) -> str:
        """A text that a marker edited, with the names back, if they left all the gaps in it."""
        names = [original[start:end] for start, end in self._name_spans(original)]
        first, *rest = edited.split(HIDDEN)
        if len(names) != len(rest):
            return edited
        return first + "".join(name + piece for name, piece in zip(names, rest, strict=True))

    def _escaped(self, text: str) -> str:
        plain = html.unescape(text)
        redacted = self.text(plain)
        return text if redacted == plain else html.escape(redacted)

    def _attribute(self, found: re.Match[str]) -> str:
        name, value = found.groups()
        if name != "src":
            return f'{name}="{self._escaped(value)}"'
        address = FILE_IN_ADDRESS.sub(
            lambda file: quote_plus(self._pseudonyms.of_file(unquote_plus(file[0]))),
            html.unescape(value),
        )
        return f'src="{html.escape(address)}"'

    def _file_spans(self, text: str) -> Iterator[Span]:
        """The longest known path before each ending such as `.py`."""
        done = 0
        for ending in ENDING.finditer(text) if self._files else ():
            for start in (ending.end() - length for length in self._lengths):
                is_known = start >= done and text[start : ending.end()] in self._files
                if is_known and not text[start - 1 : start].isalnum():
                    yield start, (done := ending.end())
                    break

    def _without_names(self, text: str) -> str:
        pieces, at, students = [], 0, self._pseudonyms.of_student
        for start, end in self._name_spans(text):
            if start < at:  # it is the id of a label
                continue
            pieces.append(text[at:start])
            if (label := ID_OF_LABEL.match(text, end)) and label[1] in students:
                pieces.append(students[label[1]])
                at = label.end()
            else:
                pieces.append(HIDDEN)
                at = end
        return "".join([*pieces, text[at:]])

    def _name_spans(self, text: str) -> Iterator[Span]:
        spans = [*self._word_spans(text), *(found.span() for found in EMAIL.finditer(text))]
        spans += (found.span(1) for found in HOME_FOLDER.finditer(text))
        done = 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                yield start, (done := end)

    def _word_spans(self, text: str) -> Iterator[Span]:
        words = list(TYPED_WORD.finditer(text))
        folded = [word[0].lower() if word[0].isascii() else fold(word[0]) for word in words]
        for n, word in enumerate(words):
            if end := self._end_of_name(text, words[n : n + LONGEST_NAME], folded, n):
                yield word.start(), end
            elif self._is_own(text, word, folded[n]):
                yield word.span()

    def _end_of_name(self, text: str, words: list[re.Match[str]], folded: list[str], n: int) -> int:
        """Where the longest whole name or id that starts at the first word ends. 0 if none does."""
        known = self._pseudonyms
        if folded[n] not in known.first_words:
            return words[0].end() if folded[n] in known.spellings else 0
        spelling, end, last = "", 0, words[0].start()
        for word, letters in zip(words, folded[n : n + LONGEST_NAME], strict=True):
            if spelling and not BETWEEN_WORDS.fullmatch(text, last, word.start()):
                break
            spelling, last = spelling + letters, word.end()
            end = last if spelling in known.spellings else end
        return end

    def _is_own(self, text: str, word: re.Match[str], folded: str) -> bool:
        """In lower case a name may be any word, and `np.max(x)` is not Max."""
        before, after = text[word.start() - 1 : word.start()], text[word.end() : word.end() + 1]
        if folded in self._ids:
            return before != "." and after != "("
        is_a_name = not word[0].islower() or "_" in (before, after) or after == "@"
        return folded in self._words and is_a_name


def _is_distinctive(student: str) -> bool:
    least = SHORTEST_OWN_NUMBER if student.isdigit() else SHORTEST_WORD
    return WORD.fullmatch(student) is not None and len(student) >= least
