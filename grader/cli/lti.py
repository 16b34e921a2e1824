"""`grader lti`: register an LMS, and connect its courses to a gradebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader import systems
from grader.cli import options
from grader.cli.course import open_folder_or_course
from grader.cli.language import language_of
from grader.cli.progress import say
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import msg, set_staff_language, tell

Command = Callable[..., None]

folder_argument = click.argument("folder", metavar="DIR", type=options.PATH)


@click.group()
def lti() -> None:
    """Let students hand in from Moodle, Canvas or another LMS, over LTI 1.3.

    DIR is the folder, or the course file, of a `grader serve`, which may be running. First `invite`
    or `add` the LMS, then connect each course with a `key`.
    """


@contextmanager
def served(folder: Path) -> Iterator[tuple[Gradebook, str]]:
    """The gradebook, and the public address of its server."""
    set_staff_language(language_of({"folder": folder}))
    with open_folder_or_course(folder) as book:
        address = book.blob("lti-address")
        if address is None:
            raise UserError(msg("lti-command.no-server", folder=folder))
        yield book, address.decode()


@lti.command()
@folder_argument
def invite(folder: Path) -> None:
    """Print an address with which an LMS's administrator registers the tool."""
    with served(folder) as (book, address):
        from grader.lms.lti import registry

        say(
            [
                f"{address}/lti/register/{registry.new_code(book, 'platform')}",
                tell("lti-command.invited", days=registry.CODE_DAYS),
            ]
        )


def _site_options(command: Command) -> Command:
    """An option such as `--moodle SITE` for each LMS whose addresses follow from its site's."""
    for name in systems.having("lti"):
        said = f"The address of a {systems.titles()[name]}."
        command = click.option(f"--{name}", metavar="SITE", help=said)(command)
    return command


@lti.command()
@folder_argument
@click.option("--client-id", required=True, help="The tool's, as the LMS shows it.")
@_site_options
@click.option("--issuer", help="Needed for another LMS, with the next three.")
@click.option("--auth-url", help="Its authentication request address.")
@click.option("--token-url", help="Its access token address.")
@click.option("--keys-url", help="Its public key set address.")
@click.option("--audience", help="Its OAuth 2 audience, if that is not the token address.")
def add(folder: Path, client_id: str, **given: str | None) -> None:
    """Register an LMS by hand. `status` prints what to type on its side."""
    with served(folder) as (book, _):
        from msgspec.structs import replace

        from grader.gradebook.lti import Platform
        from grader.lms.lti import registry
        from grader.lms.lti.dialects import dialects

        values = {name: value.strip() for name, value in given.items() if value}
        client_id = client_id.strip()
        known = {name: dialect.platform for name, dialect in dialects().items() if dialect.platform}
        sites = [known[name](values.pop(name), client_id) for name in known if name in values]
        if not sites and values.keys() >= {"issuer", "auth_url", "token_url", "keys_url"}:
            sites = [Platform("", client_id, "", "", "")]
        if len(sites) != 1:
            raise UserError(msg("lti-command.which-lms", sites=[f"--{name}" for name in known]))
        platform = replace(sites[0], **values)
        registry.add_platform(book, platform)
    say([tell("lti-command.registered", issuer=platform.issuer, client=client_id, folder=folder)])


@lti.command()
@folder_argument
def key(folder: Path) -> None:
    """Print a key with which an instructor connects their course."""
    with served(folder) as (book, _):
        from grader.lms.lti import registry

        say(
            [
                registry.new_code(book, "course"),
                tell("lti-command.key", days=registry.CODE_DAYS),
                tell("lti-command.key-rights"),
            ]
        )


@lti.command()
@folder_argument
def status(folder: Path) -> None:
    """Print the tool's addresses, its platforms and courses, and where the grades stand."""
    with served(folder) as (book, address):
        from grader.lms.lti.status import describe

        say(describe(book, address))


@lti.command()
@folder_argument
@click.argument("what", type=click.Choice(["platform", "course"]))
@click.argument("number", type=click.IntRange(1, 2**62))
def remove(folder: Path, what: str, number: int) -> None:
    """Stop launches from a platform or course, and grades to it. Hand-ins and grades stay."""
    with served(folder) as (book, _):
        from grader.lms.lti import registry

        registry.remove(book, "course" if what == "course" else "platform", number)
    say([tell(f"lti-command.removed-{what}", number=number)])
