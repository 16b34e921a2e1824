"""One run over a class: from the input folder to a result for everyone in the gradebook."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from grader.errors import GraderFault, UserError
from grader.gradebook import Attempt, Gradebook, note_renamed
from grader.intake import ClassList, Entry
from grader.intake.enrolment import listed
from grader.messages import msg, tell
from grader.outputs import write_outputs
from grader.pipeline.classroom import Classroom
from grader.results import Author

PAGES_AT_A_TIME = 8


def left_over(book: Gradebook, people: ClassList) -> list[str]:
    """A line about those whose grade rests on a hand-in that the input no longer holds."""
    present = people.ids
    others = book.grades(person.id for person in book.people() if person.id not in present)
    absent = [grade for grade in others if grade.attempt]
    # Staff may have joined them to the team of someone who is in the input.
    partners = {p.id for grade in absent for p in grade.partners if p.id in present}
    in_use = {grade.attempt for grade in book.grades(partners)}
    return listed(
        tell("grading.left-over"),
        (grade.student for grade in absent if grade.attempt not in in_use),
    )


def only_of(book: Gradebook, entries: list[Entry], students: Sequence[str]) -> list[Entry]:
    """The entries of these students, given by id or, once they are in the gradebook, by name."""
    by_id = {author.id: entry for entry in entries for author in entry.submission.authors}
    ids = [student if student in by_id else book.find(student).id for student in students]
    if absent := [student for student in ids if student not in by_id]:
        raise UserError(msg("grading.not-in-input", absent=absent[0]))
    return list({id(by_id[student]): by_id[student] for student in ids}.values())


def grade_entries(
    classroom: Classroom,
    people: ClassList,
    entries: list[Entry],
    only: bool,
    advance: Callable[[], None],
) -> list[str]:
    """Grade these of the class's entries, then all else in the gradebook. Gives lines to print.

    With `only` it judges just their authors, afresh. Anyone else whose work, team or checks have
    changed is left ungraded, so that no outdated grade stays final.
    """
    book, present = classroom.book, people.ids
    newcomers = present - book.attempt_ids(list(present)).keys()
    unwritten: list[str] = []
    replaced: list[Author] = []

    def attempts() -> Iterator[Attempt]:
        seen = set()
        for entry in entries:
            attempt = classroom.take_in(entry, people.is_old_run)
            own = book.attempt_ids(attempt.students)
            replaced.extend(a for a in attempt.submission.authors if own[a.id][-1] != attempt.id)
            seen.add(attempt.id)
            yield attempt
        authors = [author.id for entry in entries for author in entry.submission.authors]
        yield from (a for a in book.current_attempts(authors if only else None) if a.id not in seen)

    def done(attempt: Attempt, judged: bool) -> None:
        advance()
        unwritten.extend(attempt.students if judged else ())
        if len(unwritten) >= PAGES_AT_A_TIME:
            # Pages are drawn while the workers judge. What fails here is told at the end.
            with suppress(UserError, GraderFault):
                write_outputs(classroom.book, unwritten, class_files=False)
            unwritten.clear()

    try:
        for entry in people.entries if only else ():
            if not newcomers.issuperset(author.id for author in entry.submission.authors):
                classroom.take_in(entry, people.is_old_run)
        classroom.grade(attempts(), done, afresh=only)
    finally:  # the next run would not know who was new
        note_renamed(book, present, newcomers)
    outdated = _withdraw_outdated(classroom) if only else []
    return listed(tell("grading.newer-work"), replaced) + listed(tell("grading.not-only"), outdated)


def _withdraw_outdated(classroom: Classroom) -> list[Author]:
    """Leave ungraded each attempt that no stored result fits, and give their authors."""
    book, parts = classroom.book, classroom.book.rubric.settings.judged_parts
    stale = (a for a in book.current_attempts() if not book.reuse(a, classroom.key(a), parts))
    return [author for attempt in stale for author in attempt.submission.authors]
