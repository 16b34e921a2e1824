"""The student's guide: the template, the assignment's own words, and what its settings say."""

from collections.abc import Iterator

from grader.assignment import Assignment
from grader.feedback.words import PlainWords
from grader.messages import PLACEHOLDER
from grader.results import Files
from grader.scoring.points import part_maxima, scale_factor
from grader.settings import LANGUAGES, Language, Settings
from grader.support.paths import bundled
from grader.support.requirements import package_of
from grader.support.text import decode


def guides(assignment: Assignment, starter: Files) -> dict[str, str]:
    """One in each language, by its name in the kit."""
    return {f"GUIDE.{each}.md": guide(assignment, starter, each) for each in LANGUAGES}


def guide(assignment: Assignment, starter: Files, language: Language) -> str:
    def listed(suffix: str) -> str:
        return ", ".join(f"`{name}`" for name in sorted(starter) if name.endswith(suffix)) or "–"

    settings, say = assignment.settings, PlainWords(language, assignment.messages)
    about = assignment.folder / "guide" / f"{language}.md"
    words = {
        "title": say(settings.title),
        "name": settings.name,
        "scripts": listed(".py"),
        "notebooks": listed(".ipynb"),
        "about": decode(about.read_bytes()).strip() if about.is_file() else "",
        "marks": "\n".join(_mark_scheme(settings, say)),
        "packages": ", ".join(f"`{name}`" for name in _packages(assignment)),
    }
    template = (bundled("templates") / "kit" / f"guide.{language}.md").read_text("utf-8")
    return PLACEHOLDER.sub(lambda match: words[match[1]], template).replace("\n\n\n\n", "\n\n")


def _mark_scheme(settings: Settings, say: PlainWords) -> Iterator[str]:
    """A table of the parts, then what can be taken off, all on the scale of the grade."""
    maxima, factor = part_maxima(settings), scale_factor(settings)
    yield from (say("kit.guide.header"), "|---|--:|---|")
    for name, points in maxima.items():
        part = settings.parts[name]
        title = " ".join(say(part.title).split()).replace("|", r"\|")
        yield f"| {title} | {say.points(points)} | {say(f'kit.guide.{part.mode}')} |"
    yield say("kit.guide.total", points=say.points(sum(maxima.values())))
    for name in maxima:
        if about := settings.parts[name].about:
            yield from ("", f"**{say(settings.parts[name].title)}.** {say(about)}")
    prices = {"typing": settings.slips.typing, "other": settings.slips.other}
    costs = {f"slip-{kind}": price for kind, price in prices.items() if settings.code.repair}
    bullets = [
        "- " + say(f"kit.guide.{kind}", points=say.points(cost * factor))
        for kind, cost in (costs | settings.deductions).items()
        if cost
    ]
    yield from ("", say("kit.guide.costs"), "", *bullets) if bullets else ()


def _packages(assignment: Assignment) -> list[str]:
    return sorted({"numpy", *map(package_of, assignment.sandbox.packages)})
