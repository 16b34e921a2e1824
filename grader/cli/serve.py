"""`grader serve`: the upload hook, LTI and the review pages, on one output folder."""

import signal
import sys
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from grader.assignment import Assignment, load_assignment
from grader.assignment.folders import is_course_file
from grader.cli import options
from grader.cli.progress import say
from grader.errors import UserError
from grader.messages import msg, tell
from grader.pipeline.workers import Workers, open_workers
from grader.sandbox import Backend
from grader.settings import Language


@click.command()
@options.assignment
@options.out_unless_course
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
    out: Path | None,
    port: int,
    host: str,
    sandbox: Backend,
    jobs: int | None,
    cluster: str | None,
    language: Language | None,
) -> None:
    """Grade uploads as they come, and serve the review pages. DIR may be one that `grade` made.

    With a course file as ASSIGNMENT, it serves all the course's labs.

    \b
    The environment sets the rest:
      GRADER_HOOK_SECRET     turns the upload hook on: whsec_ and base64
      GRADER_RESULT_URL      where final grades are posted
      GRADER_STAFF_PASSWORD  without it, staff sign in by a printed link
      GRADER_PUBLIC_URL      the server's address behind a proxy
    """
    from grader.course.file import read_course
    from grader.course.following import following_course
    from grader.server.course.run import open_course_server
    from grader.server.logs import log_to_stderr
    from grader.server.run import open_server

    def get_workers(assignment: Assignment) -> AbstractContextManager[Workers]:
        return open_workers(assignment, sandbox, jobs, cluster, say)

    if is_course_file(assignment_name):
        if out:
            raise UserError(msg("course-file.no-out"))
        course = read_course(Path(assignment_name))
        course, out = replace(course, language=language or course.language), course.folder
        assignment = load_assignment(next(iter(course.labs.values())).assignment)
        opened = open_course_server(course, get_workers, host, port, sandbox, say)
    else:
        out, assignment = options.required_out(out), load_assignment(assignment_name)
        workers = partial(get_workers, assignment)
        opened = open_server(assignment, out, workers, host, port, language, sandbox)
    get_workers(assignment)  # starts nothing yet, but refuses options that can never work
    log_to_stderr()
    # A service manager's stop is then as orderly as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Requests get their turn sooner while a loop computes.
    sys.setswitchinterval(0.001)
    with following_course(out, say), suppress(KeyboardInterrupt), opened as server:
        config, login = server.site.config, server.app.state.staff_login
        login.tell = lambda link: say([tell("serve.next-sign-in", link=link)])
        labs = server.site.labs.values() or [server.site]
        hooks = [config.url + lab.at("/hooks/upload") for lab in labs if config.hook]
        say(
            [
                tell("serve.serving", out=out, url=config.url),
                *(tell("serve.hook", hook=hook) for hook in hooks or [tell("serve.hook-off")]),
                tell("serve.sign-in", link=login.link),
            ]
        )
        server.run()
