"""The report's sections, and what was found of the answers and figures."""

from assignment.prose import findings
from assignment.prose.questions import QUESTIONS

from grader.documents import HAS_OCR
from grader.judge import Note, check, fail, msg, show


@check(part="report", points=3, fr="Le rapport a ses cinq sections, chacune avec du contenu.")
def test_report_sections(hand_in):
    """The report has its five sections, each with some content."""
    found = findings.verdicts(hand_in).sections
    for name, title in findings.SECTIONS.items():
        if name in found:
            show(found[name].quote(title))
    if missing := [title for name, title in findings.SECTIONS.items() if name not in found]:
        credit = len(found) / len(findings.SECTIONS)
        nothing = findings.nothing_written(hand_in)
        fail(msg("report.sections-missing", sections=missing), credit, nothing_handed_in=nothing)


@check(part="questions", points=0, fr="Les réponses trouvées, pour information.")
def test_questions_found(hand_in):
    """The answers that were found, for information."""
    numbers = [question.number for question in QUESTIONS]
    found = findings.answers(hand_in)
    _tally([n for n in numbers if n in found], [n for n in numbers if n not in found])


@check(part="figures", points=0, fr="Les figures trouvées, pour information.")
def test_figures_found(hand_in):
    """The figures that were found, for information."""
    gallery = findings.gallery(hand_in)
    found = {*gallery.shown, *(["comparison"] if findings.comparison(hand_in) else [])}
    _tally(
        [title for kind, title in findings.FIGURES.items() if kind in found],
        [title for kind, title in findings.FIGURES.items() if kind not in found],
    )
    unknown = {shown.figure.file for shown in gallery.unknown} - {*gallery.not_plots}
    for files, note in (
        (gallery.blank, msg("figures.blank")),
        (gallery.repeated, msg("figures.repeated")),
        (gallery.not_plots, msg("figures.not-plots")),
        (unknown, msg("figures.unnamed")),
    ):
        if files:
            show(Note(msg("figures.set-aside", why=note, files=sorted(set(files))[:10])))
    if hand_in.documents.figures and not HAS_OCR:
        show(Note(msg("figures.no-ocr")))


def _tally(found, missed):
    if found:
        show(Note(msg("report.found", items=found), ok=True))
    if missed:
        show(Note(msg("report.missed", items=missed), ok=False))
