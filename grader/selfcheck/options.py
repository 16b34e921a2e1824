"""The self-check's options, the same for `grader check` and a kit's check.py."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from grader.messages import Wording
from grader.settings import LANGUAGES

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
LANGUAGE = click.Choice(LANGUAGES, case_sensitive=False)


def self_check_options(say: Wording) -> Callable[[F], F]:
    """They give the fields of `Request` that follow `path`."""
    options = (
        click.option("--lang", "language", type=LANGUAGE, help=say("kit.help.lang")),
        click.option("--watch", is_flag=True, help=say("kit.help.watch")),
        click.option("--pack", is_flag=True, help=say("kit.help.pack")),
        click.option("--page", metavar=say("kit.help.file"), type=PATH, help=say("kit.help.page")),
        click.option("--open", "browse", is_flag=True, help=say("kit.help.open")),
    )

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate
