"""The Jinja environment that every page shares, and the functions that templates may call."""

import base64
import hashlib
import html
import os
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import msgspec
from markupsafe import Markup

from grader.feedback import plots, staff, values
from grader.feedback.class_list import is_late, queue_of
from grader.feedback.naming import id_of, name_of
from grader.feedback.questions import question_of, questions_of
from grader.feedback.words import Words
from grader.scoring.deadlines import on_clocks
from grader.support.paths import bundled, cache_dir

if TYPE_CHECKING:
    import jinja2

KEPT_CHARACTERS = 2_000_000


def render(template: str, words: Words, /, **context: Any) -> str:
    """A file of `templates/`, in which `t` gives the words."""
    page = _environment().get_template(template).render(_drawing(words).names, **context)
    # A student's text may hold half a surrogate pair, which could not be saved or sent.
    return page.encode(errors="replace").decode()


def load(*templates: str) -> None:
    """Compile these files of `templates/`, so that `render` finds them ready."""
    for name in templates:
        _environment().get_template(name)


class Drawing:
    """What the pages in one wording share: their macros, and the pieces drawn so far."""

    def __init__(self, words: Words) -> None:
        self.names = {"t": words, "once": self.once, "macros": cache(self._macros)}
        self._pieces: dict[bytes, Markup] = {}
        self._size = 0

    def once(self, macro: "jinja2.runtime.Macro", *arguments: object) -> Markup:
        """Call a macro that depends on its arguments alone, unless it has had the same lately.

        Most of a page is the same for many students, and a staff page repeats the student's.
        """
        try:
            key = hashlib.sha256(msgspec.msgpack.encode((macro.name, arguments))).digest()
        except UnicodeEncodeError:
            return Markup(macro(*arguments))
        if (piece := self._pieces.get(key)) is None:
            piece = Markup(macro(*arguments))
            if self._size > KEPT_CHARACTERS:
                self._pieces, self._size = {}, 0
            self._pieces[key] = piece
            self._size += len(piece)
        return piece

    def _macros(self, template: str) -> object:
        """Like `import … with context`, which would run the file again for each page."""
        return _environment().get_template(template).make_module(self.names)


_drawing = lru_cache(maxsize=8)(Drawing)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )
    environment.globals.update(
        on_clocks=on_clocks,
        asset=asset,
        script_hash=script_hash,
        plots=plots,
        staff=staff,
        values=values,
        is_late=is_late,
        queue_of=queue_of,
        question_of=question_of,
        questions_of=questions_of,
    )
    environment.filters.update(
        name_of=name_of,
        id_of=id_of,
        mathml=mathml,
        base64=lambda data: base64.b64encode(data).decode(),
        kind=lambda record: type(record).__name__,
    )
    return environment


def _bytecode_cache() -> "jinja2.BytecodeCache | None":
    """Compiling the templates costs far more than a page, and a self-check makes only one."""
    import jinja2

    try:
        folder = cache_dir()
    except OSError:
        return None
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


@cache
def asset(name: str) -> Markup:
    """A stylesheet or script of `templates/`, to put inline."""
    source = (bundled("templates") / name).read_text("utf-8")
    return Markup(re.sub(r"(?m)^\s+|/\*.*\*/", "", source))


def script_hash(name: str) -> str:
    """What a Content-Security-Policy needs to allow that script and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(asset(name).encode()).digest()).decode()


@lru_cache(maxsize=256)
def mathml(latex: str) -> Markup:
    """An equation, typeset. One that cannot be parsed is shown as its author typed it."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(latex, display="block")
    except Exception:  # the library's errors have no common base
        return Markup("<code>{}</code>").format(latex)
    # Its own serialiser leaves `<` unescaped in \text, to let character references through.
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
    for power in math.iter("msup"):
        if power[-1].text == "′":  # the glyph is raised already, and would shrink to a speck
            power.tag = "mrow"
    return Markup(tostring(math, encoding="unicode"))
