"""Erases one student from a course: from each of its labs, and from its own gradebook."""

from grader import outputs
from grader.course.book import CourseBook
from grader.course.outputs import write_table
from grader.gradebook.erasure import erase, scrub
from grader.gradebook.people import words_of
from grader.marking import current_user
from grader.results import Author
from grader.scoring import file_stem


def forget(book: CourseBook, person: Author) -> list[Author]:
    """Gives their partners. The course's own row goes last, so that a failure can be run again."""
    partners: list[Author] = []
    own_ids = set()
    for column in book.table.columns.values():
        for own in [own for own, student in column.students.items() if student == person.id]:
            own_ids.add(own)
            partners += map(column.book.find, outputs.forget(column.book, column.book.find(own)))
    (book.folder / "feedback" / f"{file_stem(person.id)}.html").unlink(missing_ok=True)
    # They may have been a stranger under these ids, before they were placed.
    book.withdraw(own_ids - book.table.people.keys())
    erase(book, person, current_user())
    try:
        scrub(book)
    finally:
        write_table(book, book.table.rows())
    return list(dict.fromkeys(partners))


def lookalikes(book: CourseBook, person: Author) -> list[Author]:
    """The strangers who have this person's name, or their id less an address's domain."""

    def marks(each: Author) -> set[frozenset[str]]:
        ids = (id.partition("@")[0] for id in (each.id, *book.other_ids(each.id)))
        return set(map(words_of, (each.name, *ids))) - {frozenset()}

    own, listed = marks(person), book.table.register.people
    return [other for other in book.people() if other.id not in listed and marks(other) & own]
