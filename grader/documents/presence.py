"""Tells a hand-in with no written work at all from one whose written work we did not find.

Readers leave much out, such as code blocks, strings and the notes on a PDF. So the files
themselves are looked at here, and each must show that it holds nothing.
"""

import keyword
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from grader.documents import limits
from grader.documents.answers import LABEL
from grader.documents.collect import BARE_NAME, handout_ngrams
from grader.documents.filler import is_question
from grader.documents.formats import suffix_of
from grader.documents.formats.code import DEFINES, TOKEN
from grader.documents.handouts import copied_words, words_of
from grader.documents.model import Documents
from grader.documents.sentences import plain
from grader.documents.topics import NO_WORDS, Words
from grader.results import Files
from grader.support.notebooks import is_notebook, read_notebook
from grader.support.text import decode, is_readable, unix_lines

NEVER_WRITING = {".pyc", ".npy", ".npz", ".pkl", ".lock"}
TOOL_SETTINGS = {"pytest.ini", "tox.ini", "mypy.ini", "desktop.ini"}
DATA_OR_SETTINGS = {".csv", ".toml", ".cfg", ".ini"}
SHORT_REMARK = 3
"""A comment or message of this many words, such as "forward pass", answers no question."""
LONG_DOCUMENTATION = 60
"""A docstring, or a run of comments within code, may be an essay once it has this many words."""
PLAIN_TEXT = {".md", ".txt", ".py"}
PICTURE_LINK = re.compile(rb"!\[|<(?:img|svg)\b", re.IGNORECASE)
PHRASE_END = re.compile(r"\{[^{}]*\}|%[\d.]*[a-z]|\d")
"""Where a message has a value, as in "Epoch {n}: loss {loss}"."""
LETTERS, CELL_END = re.compile(r"[^\W\d]{2}"), re.compile(r"[,;](?! )|\t")
ERROR_MESSAGE = re.compile(r"\s*(?:raise|assert|self\.assert\w+)\b")
LINE_BELOW = re.compile(r"\n([ \t]*)\S")
SHELL_COMMAND = re.compile(r"\s*[!%]")
CODE_MARK = re.compile(r"^\s*>>>|[A-Za-z]\.[A-Za-z_]{2}")
CALLED = re.compile(r"\b(\w++)\(")
STRING, ONE_NAME = re.compile(r'"([^"]*)"'), re.compile(r"[\w.-]{0,30}")
STATUS_WORDS = frozenset(
    """
    test tests unitaire unitaires unit verification verifications check checks assertions
    ok passe passes passent reussi reussis echoue echoues echec succes valide valides termine
    termines marche fonctionne fonctionnent debut fin pass passed failed fail success successfully
    done finished works work running start end
    le la les l de des du d un une tous tout certains a ont est sont ete avec ne n pas bien
    the of all some one has have is are were was with not does did
    """.split()  # noqa: SIM905
)
"""With only these and the names of functions, a message says how a run went, and nothing more."""
ANY_WORD = Words("[a-z]")
BARE_WORDS = re.compile(r"(?<!\w)[^\W\d]\w*+(?:,? +[^\W\d]\w*+)+")


class _Given(NamedTuple):
    lines: frozenset[str]
    ngrams: frozenset[int]
    subjects: Words

    def lacks(self, line: str) -> bool:
        return any(map(str.isalnum, line)) and _spaced(line) not in self.lines


def may_hold_writing(
    files: Files, handouts: Files, documents: Documents, subjects: Words = NO_WORDS
) -> bool:
    """Whether a marker could find anything to read. If not, fail with `nothing_handed_in=True`.

    Whatever was added to the handouts counts: a picture, any file that is not code, data or
    settings, and in those any words beyond the code's documentation, code that is quoted or
    commented out, and messages that are short or only say how a run went.
    Documentation is a docstring, or a comment beside or just above a statement. It counts too if
    it is long, or has a question, a question's label, or one of the questions' `subjects`.
    """
    sentences = (s for each in documents.documents if not each.comments for s in each.sentences)
    own = (s for s in sentences if not s.copied and LETTERS.search(s.plain))
    found = (s.prose or len(s.plain.split()) > SHORT_REMARK for s in own)
    if documents.unread or documents.figures or any(found):
        return True
    return _any_may_hold_writing(files, handouts, subjects)


def may_hold_picture(files: Files, handouts: Files, documents: Documents) -> bool:
    """Whether a marker could find a figure. Only plain text that links to none surely has none."""
    if documents.unread or documents.figures or documents.plots:
        return True
    others = {
        name: data
        for name, data in files.items()
        if suffix_of(name) not in PLAIN_TEXT or PICTURE_LINK.search(data)
    }
    return _any_may_hold_writing(others, handouts, NO_WORDS)


def _any_may_hold_writing(files: Files, handouts: Files, subjects: Words) -> bool:
    items = tuple(handouts.items())
    given = _Given(_handout_lines(items), handout_ngrams(items), subjects)
    own = ((name, data) for name, data in files.items() if data not in handouts.values())
    return any(_file_may_hold_writing(name, data, given) for name, data in own)


@lru_cache(maxsize=4)
def _handout_lines(handouts: tuple[tuple[str, bytes], ...]) -> frozenset[str]:
    return frozenset(line for name, data in handouts for line in _given_lines(name, data))


def _given_lines(name: str, data: bytes) -> set[str]:
    notebook = read_notebook(data) if is_notebook(name) else None
    text = "\n".join(cell.text for cell in notebook.cells) if notebook else decode(data)
    return set(map(_spaced, (*text.splitlines(), *_remarks_in(text, ANY_WORD))))


def _spaced(line: str) -> str:
    return " ".join(line.split())


def _file_may_hold_writing(name: str, data: bytes, given: _Given) -> bool:
    suffix = suffix_of(name)
    base = posixpath.basename(name)
    is_for_a_tool = base in TOOL_SETTINGS or (not suffix and base.startswith("."))
    if not data.strip() or suffix in NEVER_WRITING or is_for_a_tool:
        return False
    if suffix == ".ipynb":
        notebook = read_notebook(data)
        return notebook is None or any(
            _cell_may_hold_writing(cell.kind, cell.text, cell.fields, given)
            for cell in notebook.cells
        )
    text = unix_lines(decode(data)) if len(data) <= limits.CHARACTERS else ""
    if not is_readable(text):
        return True
    if suffix == ".py":
        return _say_something(_remarks_in(text, given.subjects), given, text)
    if _is_data(name, text):
        return _say_something(STRING.findall(text), given)
    if suffix in DATA_OR_SETTINGS or base == "requirements.txt":
        rows = filter(LETTERS.search, text.splitlines())
        return _say_something(dict.fromkeys(CELL_END.split("\t".join(rows))), given)
    return any(map(given.lacks, text.splitlines()))


def _is_data(name: str, text: str) -> bool:
    """Whether it is a text of numbers alone, or JSON whose strings are single names."""
    if BARE_NAME.search(plain(posixpath.basename(name))):
        return False
    if suffix_of(name) == ".json":
        names = all(map(ONE_NAME.fullmatch, STRING.findall(text)))
        return names and not any(_bare_words(text))
    return suffix_of(name) in (".txt", ".dat") and not LETTERS.search(text)


def _cell_may_hold_writing(kind: str, text: str, fields: dict[str, Any], given: _Given) -> bool:
    if kind != "code":
        return any(map(given.lacks, text.splitlines()))
    printed = []
    for output in fields.get("outputs") or ():
        shown = output.get("data") or {}
        if shown.keys() - {"text/plain"}:  # a page, a table, a plot that a script draws
            return True
        if output.get("name") != "stderr":
            pieces = output.get("text") or shown.get("text/plain") or ""
            whole = "".join(map(str, pieces)) if isinstance(pieces, list) else str(pieces)
            printed += whole.splitlines()
    return _say_something([*_remarks_in(text, given.subjects), *printed], given, text)


def _remarks_in(source: str, subjects: Words) -> Iterator[str]:
    """The lines of a program's comments and strings, and the words typed bare among its code."""
    end, statement, above, documented = 0, "", "", 0
    for token in (*TOKEN.finditer(source), None):
        code = source[end : token.start() if token else None]
        yield from _bare_words(code)
        if token is None:
            return
        end = token.end()
        if "\n" in code or not statement:
            statement = code.replace("(\n", "(").rpartition("\n")[2]
        if _documents_code(source, token):
            documented = len(token[0].split()) + documented * bool(above and code.isspace())
            lines = (token["comment"] or token["long"] or "").splitlines()
            run = [above, *lines] if token["comment"] and code.isspace() else lines
            if subjects.occur_in(plain(" ".join(run))):
                yield from (*lines, " ".join(run))
            elif documented >= LONG_DOCUMENTATION or any("?" in line for line in lines):
                yield from lines
            else:
                yield from (line for line in lines if _is_labelled(plain(line), by_word=True))
        elif token["comment"] is not None:
            if above and code.isspace() and code.count("\n") == 1:  # it may carry on that line
                yield f"{above} {token['comment']}"
            yield token["comment"]
        elif not ERROR_MESSAGE.match(statement):
            yield from token[0].strip("\"'").replace("\\n", "\n").splitlines()
            if _is_labelled(plain(statement[:40]), by_word=True):  # answer_2 = "No"
                yield statement
        above = token["comment"] or ""


def _documents_code(source: str, token: re.Match[str]) -> bool:
    """Whether this is a docstring, or a comment beside a statement or above an indented one."""
    before = source[source.rfind("\n", 0, token.start()) + 1 : token.start()]
    if token["comment"] is not None:
        below = LINE_BELOW.match(source, token.end()) if before.isspace() else None
        return bool(before.strip() or (below and len(below[1]) >= len(before)))
    opens_module = token.start() == 0 and DEFINES.search(source, token.end()) is not None
    return token["long"] is not None and (before.isspace() or opens_module)


def _bare_words(code: str) -> Iterator[str]:
    """Python never has two names with only a space between them, and prose always has."""
    for line in code.splitlines():
        for run in () if SHELL_COMMAND.match(line) else BARE_WORDS.findall(line):
            groups = groupby(run.split(), lambda w: keyword.iskeyword(w) or w.endswith(","))
            if any(len(list(words)) > 1 for is_code, words in groups if not is_code):
                yield line


def _say_something(remarks: Iterable[str], given: _Given, source: str = "") -> bool:
    """Whether one is long or has a question's number, or a question could be answered there.

    `source` is the program that they come from.
    """
    asked, empty_words = False, STATUS_WORDS.union(CALLED.findall(source.lower()))
    for remark in filter(str.strip, remarks):
        text = plain(remark)
        if given.lacks(remark):
            phrases = [words_of(phrase) for phrase in PHRASE_END.split(text)]
            words = words_of(text)
            own = len(words) - copied_words(words, given.ngrams)
            is_long = min(own, max(map(len, phrases))) > SHORT_REMARK
            if is_long and not given.subjects.occur_in(text):
                is_long = not (_is_code(remark) or empty_words.issuperset(words))
            if is_long or asked or "?" in text[:-1] or _is_labelled(text):
                return True
        asked = is_question(text)
    return False


def _is_code(remark: str) -> bool:
    """Whether it is a doctest's example, or a line that was commented out."""
    return bool(CODE_MARK.search(remark)) and not any(_bare_words(remark))


def _is_labelled(text: str, by_word: bool = False) -> bool:
    """It starts as "Q2" or "1.1.2" do, or as "2. No", and not as a row of numbers does."""
    label = LABEL.match(text)
    if not label or label["word"] or by_word:
        return bool(label and label["word"])
    return label["number"].count(".") == 2 or bool(LETTERS.match(text[label.end() :].lstrip()))
