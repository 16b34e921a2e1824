"""What a student may see at home, or before results are released: the public checks alone."""

from msgspec.structs import replace

from grader.results import Author, Findings, Result, Rubric
from grader.scoring.grade import CheckScore, Grade, PartScore
from grader.scoring.points import check_scores, part_maxima, tidy
from grader.scoring.total import NOBODY
from grader.scoring.wording import with_plain_notes


def score_public(rubric: Rubric, result: Result, student: Author = NOBODY) -> Grade:
    """A grade with no total. It is built from what may be shown, so that nothing else slips in."""
    public = {check.id for check in rubric.checks if check.public}
    checks = {
        name: CheckScore(check.part, tidy(check.score), tidy(check.max_score))
        for name, check in check_scores(rubric, result).items()
        if name in public
    }
    parts = {}
    for name in part_maxima(rubric.settings):
        if own := [check for check in checks.values() if check.part == name]:
            earned = tidy(sum(check.score for check in own))
            parts[name] = PartScore(earned, earned, tidy(sum(c.max_score for c in own)), "auto")
    shown = Result(
        parts=tuple(parts),
        outcomes=tuple(outcome for outcome in result.outcomes if outcome.check in checks),
        findings=with_plain_notes(Findings(notes=result.findings.notes)),
        files=result.files,
        graded_files=result.graded_files,
        versions=result.versions,
    )
    max_score = tidy(sum(part_maxima(rubric.settings).values()))
    return Grade(
        student, "graded", None, None, max_score, parts, checks, result=shown, public_only=True
    )


def public_view(rubric: Rubric, grade: Grade) -> Grade:
    """The same attempt, without hidden outcomes, diagnoses, totals or anything from staff."""
    view = score_public(rubric, grade.result or Result((), ()), grade.student)
    return replace(
        view,
        state=grade.state,
        result=grade.result and view.result,
        partners=grade.partners,
        submission=grade.submission and replace(grade.submission, reviews=()),
        attempt=grade.attempt,
        due=grade.due,
        late_days=grade.late_days,
    )
