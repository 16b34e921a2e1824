"""The allow-list through which all HTML that comes from a student's file reaches the browser."""

import re

import nh3

from grader.documents.model import Unreadable

TEXT_TAGS = frozenset(
    {
        *("p", "div", "span", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote"),
        *("b", "strong", "i", "em", "u", "s", "del", "ins", "sub", "sup", "small", "code", "pre"),
        *("ul", "ol", "li", "dl", "dt", "dd", "figure", "figcaption", "img"),
        *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    }
)
MATH_TAGS = frozenset(
    {
        *("math", "mrow", "mi", "mn", "mo", "ms", "mtext", "mspace", "mfrac", "msqrt", "mroot"),
        *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "none"),
        *("mprescripts", "mtable", "mtr", "mtd", "mstyle", "mpadded", "mphantom"),
    }
)
STUDENTS_ATTRIBUTES = {
    "ol": {"start"},
    "li": {"value"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "img": {"alt"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "largeop", "movablelimits"},
    "mfrac": {"linethickness"},
    "mover": {"accent"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
    "mtd": {"columnalign"},
}
"""What a student's markup may keep. The others that `clean` lets through are set by us."""
OUR_ATTRIBUTES = {
    "*": {"class", "data-highlights"},
    "div": {"data-cell"},
    "span": {"title"},
    "img": {"src", "width", "height", "loading"},
}
ROUNDS = 4
SMALL_NUMBER = re.compile(r"[0-9]{1,2}")
VALUES = {
    ("mspace", "width"): re.compile(r"[0-9]?(\.[0-9]{1,4})?em"),
    ("mfrac", "linethickness"): re.compile("0"),
    **{(tag, name): SMALL_NUMBER for tag in ("td", "th") for name in ("colspan", "rowspan")},
}


def clean(html: str, address: str) -> str:
    """Only the listed tags and attributes, and no picture but those under `address`."""

    def allowed(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return value if re.fullmatch(re.escape(address) + "[0-9]+", value) else None
        pattern = VALUES.get((tag, name))
        return value if pattern is None or pattern.fullmatch(value) else None

    tags = {*STUDENTS_ATTRIBUTES, *OUR_ATTRIBUTES}
    cleaner = nh3.Cleaner(
        tags={*TEXT_TAGS, *MATH_TAGS, "mark"},
        attributes={t: {*STUDENTS_ATTRIBUTES.get(t, ()), *OUR_ATTRIBUTES.get(t, ())} for t in tags},
        attribute_filter=allowed,
        url_schemes=set(),
    )
    # Markup that is parsed otherwise the second time could close the box that the desk puts it in.
    html = cleaner.clean(html)
    for _ in range(ROUNDS):
        before, html = html, cleaner.clean(html)
        if html == before:
            return html
    raise Unreadable("nesting")
