"""The names under which a marker knows students and their files. They differ from lab to lab."""

import hmac
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from grader.gradebook import Gradebook
from grader.gradebook.people import words_of
from grader.intake.matching import Directory
from grader.intake.roster import Person, read_roster
from grader.results import Author
from grader.support.text import fold

LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
"""None that is mistaken for another when it is read out."""
STUDENT = re.compile(f"S-[{LETTERS}]{{6}}")
FILE = re.compile(r"(?:folder-[2-9a-z]{6}/)*file-[2-9a-z]{6}(?:\.[A-Za-z0-9]{1,5}\b)?")
SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,5}\Z")
WORD = re.compile(r"[^\W_]+")
LONGEST_NAME = 8
"""In words."""
SHORTEST_NUMBER = 6
"""A shorter id of another student is more likely to be a figure of the work."""

InCourse = Callable[[str], Person | None]
"""Gives the row of the course's roster for an id in the lab."""


class Pseudonyms:
    """Of one class, as it stands."""

    def __init__(
        self, secret: bytes, people: Iterable[Author], listed: Iterable[tuple[str, Person]] = ()
    ) -> None:
        """`listed` are the rosters' rows, each with the id of its student."""
        self._secret = secret
        self.aliases: dict[str, list[Author]] = {}
        """Every id and name by which each student is known."""
        self.of_student: dict[str, str] = {}
        self.student_of: dict[str, str] = {}
        self.spellings: set[str] = set()
        """Each whole name and each distinctive id, folded and with its words run together."""
        self.first_words: set[str] = set()
        for person in sorted(people, key=lambda person: person.id):
            pseudonym = "S-" + _code(secret, f"student {person.id}")
            while pseudonym in self.student_of:
                pseudonym = "S-" + _code(secret, pseudonym)
            self.of_student[person.id], self.student_of[pseudonym] = pseudonym, person.id
            self.aliases[person.id] = [person]
        for student, row in listed:
            self.aliases[student] += (Author(key, row.name) for key in (row.id, *row.keys))
        for text in {t for known in self.aliases.values() for p in known for t in (p.name, p.id)}:
            self._note_spellings(text)

    @property
    def nameless(self) -> int:
        """How many students are known by an id alone, so that their names cannot be blacked out."""
        texts = ((p.name or p.id for p in known) for known in self.aliases.values())
        return sum(all(len(words_of(text)) < 2 for text in own) for own in texts)

    def of_file(self, path: str) -> str:
        """Each folder and file gets a name of its own. Only a file's type is kept."""
        *folders, name = path.split("/")
        suffix = found[0] if (found := SUFFIX.search(name)) else ""
        pieces = [f"folder-{_code(self._secret, f'folder {each}').lower()}" for each in folders]
        return "/".join([*pieces, f"file-{_code(self._secret, f'file {name}').lower()}{suffix}"])

    def _note_spellings(self, text: str) -> None:
        words = WORD.findall(fold(text))[:LONGEST_NAME]
        is_number = len(text) >= SHORTEST_NUMBER and any(map(str.isdigit, text))
        if len(words) > 1 or is_number:
            self.spellings.update("".join(words[n:] + words[:n]) for n in range(len(words)))
            self.first_words.update(words_of(text))


def pseudonyms_of(book: Gradebook, in_course: InCourse | None = None) -> Pseudonyms:
    return _of_class(book.secret, frozenset(book.versions()), book.blob("roster"), in_course)


@lru_cache(maxsize=64)
def _of_class(
    secret: bytes, people: frozenset[Author], roster: bytes | None, in_course: InCourse | None
) -> Pseudonyms:
    directory = Directory(read_roster(roster, "roster").people if roster else (), "roster")
    listed = []
    for person in people:
        of_course = in_course and in_course(person.id)
        listed += [(person.id, row) for row in (*directory.rows_of(person), of_course) if row]
    return Pseudonyms(secret, people, listed)


@lru_cache(maxsize=50_000)
def _code(secret: bytes, text: str) -> str:
    digest = hmac.digest(secret, f"pseudonym {text}".encode(errors="replace"), "sha256")
    return "".join(LETTERS[byte % len(LETTERS)] for byte in digest[:6])
