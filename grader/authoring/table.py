"""The table of mistakes against checks, as text."""

from collections.abc import Iterator

from grader.authoring.subjects import shares
from grader.authoring.validation import Validation
from grader.messages import tell

MARKS = {"passed": ".", "failed": "X", "waiting": "-"}


def mistake_table(validation: Validation) -> Iterator[str]:
    rubric = validation.rubric
    rows = [(subject.name, subject.results[0]) for subject in validation.wrong if subject.results]
    if not any(result.parts for _, result in rows):
        return
    judged = {part for _, result in rows for part in shares(rubric, result)}
    parts = [part for part in rubric.settings.parts if part in judged]
    groups = [[c.id for c in rubric.checks if c.part == part and c.points] for part in parts]
    numbers = {name: n for n, name in enumerate((name for g in groups for name in g), 1)}
    width = max(len(name) for name, _ in rows)

    def line(label: str, cells: dict[str, str], end: str = "") -> str:
        columns = " ".join("".join(cells.get(name, " ") for name in group) for group in groups)
        return f"{label:{width}}  {columns}  {end}".rstrip()

    for part, group in zip(parts, groups, strict=True):
        yield f"{part}: " + ", ".join(f"{numbers[name]} {name}" for name in group)
    yield tell("validate.legend")
    yield ""
    if len(numbers) > 9:
        yield line("", {name: f"{number:2}"[-2] for name, number in numbers.items()})
    yield line("", {name: str(number % 10) for name, number in numbers.items()}, " ".join(parts))
    for name, result in rows:
        earned = {part: f"{100 * share:.0f}" for part, share in shares(rubric, result).items()}
        kept = (earned.get(part, "").rjust(len(part)) for part in parts)
        yield line(name, {o.check: MARKS[o.status] for o in result.outcomes}, " ".join(kept))
    yield ""
