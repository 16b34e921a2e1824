"""What hand-ins have in common: their authors, their sentences and their pictures."""

from grader.gradebook.book import Gradebook


def partners_ever(book: Gradebook) -> set[tuple[str, str]]:
    """The ids of each two people who handed in any attempt together, both ways round."""
    return set(
        book.query("SELECT a.student, b.student FROM authors a JOIN authors b USING (attempt)")
    )
