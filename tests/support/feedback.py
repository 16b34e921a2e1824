"""A small rubric, and results that use everything that a page can show."""

import base64
import math

import lxml.html

from grader.results import (
    Author,
    CheckInfo,
    Curve,
    Diagnosis,
    Findings,
    Mismatch,
    MistakeInfo,
    Note,
    Outcome,
    Picture,
    Quote,
    Raised,
    Result,
    Review,
    Rubric,
    Step,
    Steps,
    Submission,
    Surface,
    Value,
    msg,
)
from grader.scoring import score
from grader.settings import Part, Settings, Text

HOSTILE = """"'></title></svg><script>alert(1)</script><b onclick=x>`a` {text} {{ 7*7 }} &lt;"""
THUMBNAIL = b"not really a JPEG"
THUMBNAIL_IN_A_PAGE = base64.b64encode(THUMBNAIL).decode()

RUBRIC = Rubric(
    Settings(
        name="lines",
        title=Text(en="Fitting a line", fr="Ajuster une droite"),
        parts={
            "code": Part(title=Text(en="The code", fr="Le code"), points=15),
            "report": Part(title=Text(en="Report", fr="Rapport"), points=5),
        },
        deductions={"missing-import": 1},
    ),
    checks=(
        CheckInfo("loads", "code", 1, Text(en="The code loads"), public=True),
        CheckInfo("values", "code", 2, Text(en="`predict` gives a·x + b"), public=True),
        CheckInfo("example", "code", 1, Text(en="The worked example"), public=True),
        CheckInfo("style", "code", 0, Text(en="Names are clear"), public=True),
        CheckInfo("learns", "code", 2, Text(en="It learns unseen data"), public=False),
        CheckInfo("written", "report", 1, Text(en="The report discusses it"), public=False),
    ),
    mistakes={
        name: MistakeInfo(
            name,
            Text(en=title, fr=f"{title} (fr)"),
            Text(en="Your `predict` gives a·x alone, so every line goes through the origin."),
            Text(en="Set b to 10 and predict at x = 0."),
            r"\hat{y} = a\,x + b \quad \text{for x<1}",
        )
        for name, title in (("no-offset", "The offset is left out"), ("sign", "The step climbs"))
    },
    messages={
        "say": Text(en="{text}", fr="{text}"),
        "gave": Text(en="`predict` gave {got}.", fr="`predict` a donné : {got}."),
    },
)


def say(text):
    return msg("say", text=text)


def matrix(*rows, shape=None, corner=(0, 0)):
    return Value(shape=shape or (len(rows), len(rows[0])), rows=rows, corner=corner)


def failed(check, **details):
    return Outcome(check, "failed", **details)


def result(*outcomes, **details):
    """The checks that are not given pass."""
    given = {outcome.check: outcome for outcome in outcomes}
    every = tuple(given.get(c.id, Outcome(c.id, "passed", 1.0)) for c in RUBRIC.checks)
    return Result(("code", "report"), every, **{"files": ("line.py",), **details})


def graded(outcome, student=None, decisions=(), rubric=RUBRIC):
    student = student or Author("ada", "Ada Lovelace")
    return score(rubric, outcome, student, Submission((student,)), decisions)


def surface(height=lambda x, y: 1 / (1 + math.exp(8 * (0.5 - abs(x - y)))), words="A band"):
    ticks = [n / 20 - 0.25 for n in range(31)]
    grid = tuple(tuple(height(x, y) for x in ticks) for y in ticks)
    points = ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0))
    return Surface(say(words), grid, (-0.25, 1.25, -0.25, 1.25), points, say(words))


def curve(ys, words="Loss"):
    return Curve(say(words), tuple(range(len(ys))), tuple(ys), say("Epoch"), say(words), say(words))


def everything(words="some words", **details):
    """A result with `words` in each place where a student's own text can land."""
    right, wrong = matrix((0.52,), (0.74,)), matrix((0.42,), (0.54,))
    steps = (
        Step(say("x"), right, right, ok=True),
        Step(say("a·x + b"), right, wrong, ok=False),
        Step(say("error"), right, Value(text=words), ok=False),
        Step(say("step"), right, None, ok=False),
    )
    wide = {"shape": (9, 12), "corner": (0, 3)}
    mismatch = Mismatch(
        matrix((0.123456, -1.5e-7, 3.25, -0.00123456), (4.0, 5.0, -6.125, 7.0), **wide),
        matrix((0.123456, -1.5e-7, 3.25, -0.00123456), (4.0, math.nan, -6.125, 7.0), **wide),
        cell=(1, 1),
    )
    plots = (surface(words=words), curve([0.3 * 0.99**n for n in range(600)], words))
    evidence = (
        Quote(say("Discussion"), words, words),
        Note(say(words), ok=False),
        Picture(say("Taken for a curve"), words, THUMBNAIL),
    )
    return result(
        failed("values", message=msg("gave", got=[words, say(words)]), mismatch=mismatch),
        failed("example", exhibits=(Steps(say("Step by step"), steps, say(words)),)),
        failed("learns", raised=Raised(words, words, words, 12, words, words), exhibits=plots),
        failed("written", credit=0.5, exhibits=evidence),
        **{
            "diagnoses": (Diagnosis("no-offset", (msg("gave", got=0.42), say(words))),),
            "findings": Findings(notes=(say(words),), deductions=("missing-import",)),
            "files": (words,),
            "graded_files": (words,),
            "versions": {"python": "3.11.7"},
            **details,
        },
    )


def texts(page, xpath):
    """The text of each match, with its spaces tidied."""
    matches = lxml.html.fromstring(page).xpath(xpath)
    return [" ".join((m if isinstance(m, str) else m.text_content()).split()) for m in matches]


def a_class():
    """One student or more of each kind that the class page tells apart."""

    def doubted(words, *parts):
        return result(findings=Findings(reviews=(Review(say(words), parts),)))

    def diagnosed(*mistakes):
        return result(failed("values"), diagnoses=tuple(map(Diagnosis, mistakes)))

    odd = result(failed("example"), behaviour="odd", first_fault=say("The sum goes wrong"))
    results = {
        "Ada": doubted("A small doubt", "report"),
        "Bob": doubted("A large doubt", "code"),
        "Chloé": diagnosed("sign", "no-offset"),
        "Dan": diagnosed("sign"),
        "Eve": odd,
        "Fay": odd,
        "Gus": result(failed("values"), failed("learns"), failed("example"), behaviour="other"),
    }
    for name, outcome in results.items():
        yield graded(outcome, Author(name[:3].lower(), name))
    yield score(RUBRIC, None, Author("hal", "Hal"), fault="The disk is full.")
    yield score(RUBRIC, None, Author("ivy", "Ivy"))
