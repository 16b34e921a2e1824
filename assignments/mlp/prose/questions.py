"""The ten questions of exercises 1.1, 1.2 and 3.1."""

import re
from collections.abc import Callable, Sequence

from grader.documents import Passage, Question, Sentence, Topic, Words, answers_in, replies_in

from . import vocabulary as v
from .work import Writing

THEOREM = Words("theorem|approximat\\w+ universel|universal approxim")
# Under its own question, an answer need not use the usual words, so long as it is about the lab.
ON_TOPIC = Words(r"""
    reseau|net(?:work)?s?\b|model|neuron|couche|layer|poids|weight|appren|learn|entrain|train
    depth|width|solution|theori|theory|exemples|examples|differen|courbe|curve
""")
YES_OR_NO = ON_TOPIC | Words(r"oui\b|yes\b|(?:pas|not|n't)\W*$")
OUTCOME = v.CHANGE | v.FAILURE | v.MEASURE | Words(r"converge(?!nce)|epo(?:que|ch)|reussi|gradient")


def _question(number: str, asks: str, answer: Words, about: Words, loosely: Words) -> Question:
    return Question(number, Words(asks), answer, Topic(about, answer, reach=0), loosely)


QUESTIONS = (
    _question(
        "1.1.1",
        r"(?:signifi|que dit|mean|what does).{0,60}theorem|theorem.{0,60}(?:signifi|mean|say|dire)",
        Words(r"approxim\w+ (?!univers|theorem)|approch|fonction|function|ε|(?:var)?epsilon"),
        THEOREM,
        ON_TOPIC,
    ),
    _question(
        "1.1.2",
        r"(?:garanti|guarantee|promet|promise).{0,70}(?:poids|weights)|bons poids|right weights",
        Words(r"exist|minim(?:um|a|ums) loca|local minim|non\b(?! lin)|no\b(?! ?\d)"),
        THEOREM,
        YES_OR_NO,
    ),
    _question(
        "1.1.3",
        r"approxim.{0,50}(?:appren|learn)|(?:appren|learn).{0,50}approxim",
        Words("trouv|find|exist|represent|capacit|optimi|donnees|data|generali|algorithm"),
        Words(r"(?:approximer|approximat(?:e|ing)\b).{0,200}(?:appren|learn)"),
        ON_TOPIC,
    ),
    _question(
        "1.1.4",
        r"(?:pourquoi|why).{0,70}(?:couches|layers|profond|deep|depth)",
        Words("moins de|fewer|exponenti|hierarch|abstra|compos|effic|features|param|complex"),
        v.DEPTH,
        ON_TOPIC,
    ),
    _question(
        "1.1.5",
        r"lycee|school|autres? (?:types? d')?approximateur|other (?:\w+ ){0,3}approximator",
        Words(r"""
            polynom|taylor|fourier|riemann|developpements? limite|interpolation|spline|escalier
            affine|regression|serie|tangent|rectangles|piecewise|f ?['′] ?\(|[a-z]?x(?: ?\^|[23]\b)
            [am] ?x ?\+ ?[bp]\b
        """),
        Words("lycee|school|approxim"),
        Words("fonction|function"),
    ),
    _question(
        "1.2",
        r"""
            (?:exact\w+ (?:retrouv|re[cp])|(?:retrouv|recover|reproduc)\w+ exact).{0,50}
            +(?:donnees|data)|phrase suivante|following (?:sentence|statement)
        """,
        v.OVERFITTING | Words("fau(?:x|sse)|false|trompeu|mislead|generali|interpol|approch"),
        Words(r"exact\w* .{0,40}(?:entrain|training)"),
        # None of the words of the statement, which many copy before they comment on it.
        Words("poids|weights|neuron|points|exemples|examples|param|appren|learn|fonction|function"),
    ),
    _question(
        "3.1.1",
        r"""
            (?:resou|resol|solve|learn|appren|arrive).{0,30}xor|architecture minimale|plus petit
            (?:minimal|minimum|smallest) (?:\w+ )?(?:architecture|network)
        """,
        v.SIZES | v.COUNT | Words(r"couche cachee|hidden layer"),
        v.XOR,
        YES_OR_NO,
    ),
    _question(
        "3.1.2",
        r"""
            (?:nombre de neurones|neurones caches|hidden (?:neurons|units)|number of neurons|width)
            +.{0,60}(?:converg|influ|affect|change|\?)
        """,
        OUTCOME,
        v.WIDTH,
        ON_TOPIC,
    ),
    _question(
        "3.1.3",
        r"""
            (?:plusieurs|several|multiple|more|two|deux|extra|second) (?:hidden )?(?:couches|layer)
            depth|profondeur
        """,
        OUTCOME,
        v.DEPTH,
        ON_TOPIC,
    ),
    _question(
        "3.1.4",
        r"initiali[sz]|(?:initial|starting) weights|poids (?:initiaux|de depart)",
        OUTCOME | Words(r"zeros?\b|nuls?\b|symetri|symmetr|graine|seed|xavier|identi"),
        Words("initiali[sz]|xavier"),
        YES_OR_NO,
    ),
)
# With no label, an answer has to name what it is about, or a marker could not place it either.
SUBJECTS = (THEOREM | v.XOR | v.WIDTH | v.DEPTH | v.COUNT | v.OVERFITTING) | Words(r"""
    approxim|exist|generali|converg|initiali[sz]|symm?etr|lycee|school|polynom
""")
PUTS_A_QUESTION = re.compile(r"[?\d]")
"""Its mark or its number."""


def find_answers(writing: Writing) -> dict[str, Passage]:
    """The answers that stand under their question or its number, by number."""
    return _first_found(answers_in, writing)


def closest_to_answers(writing: Writing) -> dict[str, Passage]:
    """For a marker to read: what stands under a question, or else the prose that comes closest."""
    sentences = writing.outside()
    closest = {q.number: q.unprompted and q.unprompted.passage_in(sentences) for q in QUESTIONS}
    return {n: passage for n, passage in closest.items() if passage} | _first_found(
        replies_in, writing
    )


def _first_found(
    find: Callable[[Sequence[Sentence], Sequence[Question]], dict[str, Passage]], writing: Writing
) -> dict[str, Passage]:
    found: dict[str, Passage] = {}
    asides = ([s for s in aside.sentences if not _is_given_remark(s)] for aside in writing.asides)
    for sentences in (*(report.sentences for report in writing.reports), *asides):
        if len(found) < len(QUESTIONS):
            found = find(sentences, QUESTIONS) | found
    return found


def _is_given_remark(sentence: Sentence) -> bool:
    """A comment of the given code on a question's subject does not put that question."""
    if not sentence.copied or PUTS_A_QUESTION.search(sentence.text):
        return False
    # That exercise alone is a statement.
    return any(q.asks.occur_in(sentence.plain) for q in QUESTIONS if q.number != "1.2")
