"""The command line of a kit's check.py, in the student's language."""

from pathlib import Path
from typing import Any

import click

from grader.errors import GraderFault, UserError
from grader.selfcheck.console import Console
from grader.selfcheck.manifest import kit_assignment
from grader.selfcheck.options import PATH, self_check_options
from grader.selfcheck.running import PAGE_FILE, Request, run
from grader.settings import LANGUAGES
from grader.support.interpreter import avoid_idle_work


def main(engine: Path, arguments: list[str]) -> int:
    """The exit status: 0 if all public checks pass, 2 for a wrong call, else 1."""
    avoid_idle_work()
    assignment = kit_assignment(engine)
    # Needed before the arguments are parsed: it is the language of the help and of the errors.
    words = " ".join(arguments).lower().replace("=", " ")
    asked = [language for language in LANGUAGES if f"--lang {language}" in words]
    console = Console((*asked, assignment.settings.language)[0])
    say = console.say

    @click.command(add_help_option=False)
    @click.argument("path", type=PATH, required=False)
    @self_check_options(say)
    @click.option("--history", type=PATH, hidden=True)
    @click.option("--live", is_flag=True, hidden=True)
    @click.option("--inline", type=PATH, hidden=True)
    @click.option("--help", "-h", "helps", is_flag=True, help=say("kit.help.help"))
    def check(path: Path | None, page: Path | None, helps: bool, **options: Any) -> int:
        if helps:
            explain()
            return 0
        kit = engine.parent
        request = Request(path or kit, page=page or kit / PAGE_FILE, kit=kit, **options)
        return run(assignment, request)

    def explain() -> None:
        context = click.Context(check)
        console.tell("kit.help.usage")
        for parameter in check.params:
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(context)):
                console.line(f"  {row[0]:<16}{row[1]}")

    try:
        status: int = check.main(arguments, standalone_mode=False)
    except click.UsageError:
        console.warn("kit.wrong-call", arguments=" ".join(arguments))
        explain()
        return 2
    except UserError as error:
        console.warn("kit.error", cause=str(error))
        return 2
    except GraderFault as fault:
        console.warn("kit.fault", cause=str(fault))
        return 1
    except click.Abort:
        console.warn("kit.interrupted")
        return 1
    return status
