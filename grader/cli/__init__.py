"""The `grader` command. Each subcommand is the function of that name in the module of that name."""

import _thread
import errno
import importlib
import sys
import threading
from typing import Any, NoReturn

import click

from grader import __version__
from grader.support.interpreter import avoid_idle_work

# Listed here so that `--help` imports none of them.
COMMANDS = {
    "demo": "Grade a generated class, from start to end.",
    "grade": "Grade a class.",
    "review": "Mark, settle doubts and export, in your browser.",
    "course": "Show a course's table of students, labs and totals.",
    "show": "Show the whole history behind one student's grade.",
    "adjust": "Set points with a reason, comment, choose files, or close reviews.",
    "similar": "List the pairs of hand-ins that are unusually alike.",
    "export": "Write the files that an LMS imports.",
    "forget": "Erase one person's data.",
    "serve": "Run the upload hook, LTI and the review pages.",
    "staff": "Invite markers, and share the marking out among them.",
    "lti": "Register an LMS with a server, and connect its courses.",
    "backup": "Copy the gradebook safely, even while a server runs.",
    "sync": "Pull attempts from Moodle or Canvas, and push grades back.",
    "check": "Run the public checks on one hand-in.",
    "kit": "Write the kit that students use at home.",
    "new": "Start an assignment.",
    "switch": "Have another assignment folder go on in an output folder.",
    "validate": "Test an assignment against known right and wrong solutions.",
    "doctor": "Say what this machine lacks, and how to get it.",
}


def keep_interrupts(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finaliser. Deliver it again, once that has ended."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


def stop(said: str, status: int) -> NoReturn:
    click.echo(f"grader: {said}", err=True)
    sys.exit(status)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"grader.cli.{cmd_name}"), cmd_name
        )
        from grader.cli.language import in_staff_language

        return in_staff_language(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        sys.unraisablehook = keep_interrupts
        avoid_idle_work()
        # Late, for the sake of --help.
        from grader.errors import GraderFault, UserError
        from grader.messages import os_cause, set_staff_language, tell

        try:
            return super().invoke(ctx)
        except (UserError, GraderFault) as error:
            from grader.assignment import with_authors_paths

            stop(with_authors_paths(str(error)), 2 if isinstance(error, UserError) else 1)
        except OSError as error:
            # Any look at a path that the user gave can meet a closed folder, or too long a name.
            if error.filename is None:
                raise
            said = tell("error.cannot-use", path=error.filename, cause=os_cause(error))
            stop(said, 1 if error.errno == errno.ENOSPC else 2)
        except UnicodeEncodeError as error:
            if not any(error.object in word for word in sys.argv):
                raise
            stop(tell("error.not-utf8", text=ascii(error.object)), 2)
        except KeyboardInterrupt:
            stop(tell("error.stopped"), 1)
        finally:
            set_staff_language("en")  # for a program that runs several commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def main() -> None:
    """Grade programming assignments in sandboxes, and tell each student what is wrong and why."""
