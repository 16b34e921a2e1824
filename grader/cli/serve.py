"""`grader serve`: the upload hook, LTI and the review pages, on one output folder."""

import signal
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.cli.progress import say
from grader.messages import tell
from grader.pipeline.workers import Workers, open_workers
from grader.sandbox import Backend
from grader.settings import Language


@click.command()
@options.assignment
@options.out
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="Where to listen.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@options.sandbox
@options.jobs
@options.cluster
@options.language
def serve(
    assignment_name: str,
    out: Path,
    port: int,
    host: str,
    sandbox: Backend,
    jobs: int | None,
    cluster: str | None,
    language: Language | None,
) -> None:
    """Grade uploads as they come, and serve the review pages. DIR may be one that `grade` made.

    \b
    The environment sets the rest:
      GRADER_HOOK_SECRET     turns the upload hook on: whsec_ and base64
      GRADER_RESULT_URL      where final grades are posted
      GRADER_STAFF_PASSWORD  without it, staff sign in by a printed link
      GRADER_PUBLIC_URL      the server's address behind a proxy
    """
    assignment = load_assignment(assignment_name)
    from grader.server.logs import log_to_stderr
    from grader.server.run import open_server

    def get_workers() -> AbstractContextManager[Workers]:
        return open_workers(assignment, sandbox, jobs, cluster, say)

    get_workers()  # starts nothing yet, but refuses options that can never work
    log_to_stderr()
    # A service manager's stop is then as orderly as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Requests get their turn sooner while a loop computes.
    sys.setswitchinterval(0.001)
    with (
        suppress(KeyboardInterrupt),
        open_server(assignment, out, get_workers, host, port, language, sandbox) as server,
    ):
        config, login = server.site.config, server.app.state.staff_login
        login.tell = lambda link: say([tell("serve.next-sign-in", link=link)])
        hook = f"{config.url}/hooks/upload" if config.hook else tell("serve.hook-off")
        say(
            [
                tell("serve.serving", out=out, url=config.url),
                tell("serve.hook", hook=hook),
                tell("serve.sign-in", link=login.link),
            ]
        )
        server.run()
