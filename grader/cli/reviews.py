"""Open reviews, as commands list them: in words, with the option that settles each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from grader.feedback.questions import with_part_title
from grader.gradebook import Gradebook
from grader.intake.enrolment import listed
from grader.messages import Wording, digits, label, staff_language, tell
from grader.outputs.table import shown
from grader.pipeline.same_assignment import outdated_by_edits
from grader.results import Author, Rubric
from grader.scoring import UNMARKED, Grade, OpenReview
from grader.scoring.topics import question_on

MAX_EXAMPLES = 3


def of_class(rubric: Rubric, grades: Iterable[Grade]) -> list[str]:
    """Each kind of doubt and each part to mark, with its students, the commonest first."""
    doubts: dict[str, dict[Author, OpenReview]] = defaultdict(dict)
    to_mark: dict[str, list[Author]] = defaultdict(list)
    for grade in grades:
        for doubt in grade.doubts:
            doubts[doubt.kind].setdefault(grade.student, doubt)
        for part in grade.to_mark:
            to_mark[part].append(grade.student)
    lines = [tell("reviews.doubts")] if doubts else []
    for kind, own in sorted(doubts.items(), key=lambda pair: -len(pair[1])):
        lines.append(f"  {tell(question_on(kind))} (--close {kind})")
        students = list(own)
        lines += (
            "    " + tell("line.named", name=label(each), value=_evidence(rubric, own[each]))
            for each in students[:MAX_EXAMPLES]
        )
        lines += (f"    {line}" for line in listed(tell("reviews.also"), students[MAX_EXAMPLES:]))
    lines += [tell("reviews.to-mark")] if to_mark else []
    for part, students in sorted(to_mark.items(), key=lambda pair: -len(pair[1])):
        info = rubric.settings.parts[part]
        option = "--part" if info.mode == "manual" else "--confirm"
        lines += (f"  {line}" for line in listed(f"{tell(info.title)}, {option} {part}", students))
    return lines or [tell("reviews.none")]


def of_student(rubric: Rubric, grade: Grade) -> Iterator[str]:
    kinds = [doubt.kind for doubt in grade.doubts]
    for review in grade.reviews:
        what = _evidence(rubric, review)
        if review.is_doubt:
            what = f"{tell(question_on(review.kind))} {what}"
            # Only its key tells a doubt from another of its kind.
            option = f"--close {review.key if kinds.count(review.kind) > 1 else review.kind}"
        else:
            option = f"{'--part' if review.kind == UNMARKED else '--confirm'} {review.parts[0]}"
        yield tell("reviews.one", what=what, points=digits(shown(review.at_stake)), option=option)


def edits_since_grading(book: Gradebook) -> list[str]:
    """A line for each assignment that was edited since it graded, which an export would refuse."""
    return [tell(edits) for edits in map(outdated_by_edits, book.lab_books) if edits]


def _evidence(rubric: Rubric, review: OpenReview) -> str:
    say = Wording(staff_language(), rubric.messages)
    return say(review.with_changes(with_part_title(rubric, review.message, say)))
