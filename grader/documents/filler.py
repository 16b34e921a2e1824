"""Tells sentences that stand in for content, on any subject: blanks, chores, plans and excuses.

Patterns see text in plain form, except those of blanks, which need capitals and underscores.
"""

import re

LEADING_NUMBER = re.compile(r"^[(*]{0,2}(?:q ?)?\d{1,2}(?:\.\d){0,2}[).:/]? [-–—: ]*")
MEASUREMENT = re.compile(r"\d(?: ?%|(?<=\b[01])[.,]\d\d|/\d)")
BLANK = re.compile(
    r"""(?<![\w\])\\])\[(?!(?i:voir|see|cf|fig|ref))(?:[^\W\d_]|[ '’/.…?:-]){3,80}\](?![(\[])
    |\{\{[\w ]{1,40}\}\}|(?<!\S)<[^\W\d][\w '’]{2,40}(?<!\ )>|(?<!\w)__+(?!\w)|\?\?|\ \?[.,]|\.{4}
    |\b(?:XX+|NN(?=\ ?%)|x[.,]xx)\b|(?:[:=]|\b(?:is|est|de|of))\ ?(?:\.{3}|…)""",
    re.VERBOSE,
)
SIGN_OF_BLANK = re.compile(r"\[|\{|<|_|\?|…|\.\.\.|XX|NN|x[.,]")
"""Every blank has one of these, which are ten times as quick to look for."""
UNFILLED = re.compile(r"(?<!\w)__+(?!\w)|\b(?:XX+|NN(?= ?%)|x[.,]xx)\b")
"""The blanks that cannot be a citation, a formula or a row of dots."""
PLACEHOLDER = re.compile(
    r"\b(?:todo|tbd|lorem|delete as|fill in|a (?:completer|rediger|ecrire)|to be completed)\b"
)
# The words of a handout or of a message, which speak to the student.
ADDRESS = re.compile(r"\b(?:votre|vos|your)\b|^\W*(?!assez|chez)[a-z]{3,}ez\b")
# What is announced, planned or left undone. With a measurement, the sentence says more than that.
PUT_OFF = re.compile(
    r"""\b(?:(?:cette|this)\ (?:section|partie|part)\ (?:will|va|presente|describes|covers)
    |(?:allons|vais|going\ to|plan\ to|intend\ to|remember\ to|still\ have\ to|penser\ a)\b
    |(?:we|i)\ (?:will|shall)\ (?:\w+\ )?(?:present|describe|discuss|explain|write|run)
    |(?:sera|seront|will\ be)\ (?:\w+\ )?(?:present|decri|describ|discu|expl|abord|address)
    |(?:do(?:n't|\ not)\ know|sais\ pas|ne\ pas\ oublier|en\ attente)\b
    |(?:avons|ai|a|did|have)\ ?(?:pas|not|n't)\ (?:pu\ )?(?:test|etudi|stud|trait|measur|mesur)
    |(?:is|are|est|sont|trouve)\ (?:in|dans)\ (?:\w+\ ){0,2}(?:notebook|dossier|folder|\w+\.py))""",
    re.VERBOSE,
)


def has_blank(text: str) -> bool:
    """Whether a sentence, as it was typed, has a place that a template leaves to be filled in."""
    return bool(SIGN_OF_BLANK.search(text) and BLANK.search(text))


def is_question(text: str) -> bool:
    return text.rstrip('"”»)* ').endswith("?")


def is_filler(text: str) -> bool:
    """Whether a sentence in plain form is a question, or one of the kinds above."""
    text = LEADING_NUMBER.sub("", text)
    if is_question(text) or PLACEHOLDER.search(text) or ADDRESS.search(text):
        return True
    return bool(PUT_OFF.search(text)) and not MEASUREMENT.search(text)
