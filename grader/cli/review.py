"""`grader review`: the marking desk, on this machine."""

import signal
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from grader.assignment.folders import is_course_file
from grader.cli import options
from grader.cli.progress import say
from grader.sandbox import Backend
from grader.settings import Language


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--by", metavar="NAME", help="Who marks. By default, your login name.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@options.sandbox
@options.language
def review(
    folder: Path,
    by: str | None,
    port: int,
    no_browser: bool,
    sandbox: Backend,
    language: Language | None,
) -> None:
    """Open the marking desk of DIR in your browser: mark, settle doubts and export.

    Only this machine can reach it. A sandbox is needed only to grade someone's work again.
    With a course file as DIR, it opens the course's table and the desk of each lab.
    """
    from grader.course.file import read_course
    from grader.course.following import following_course
    from grader.marking import current_user
    from grader.messages import Wording
    from grader.server.course.run import open_course_desk
    from grader.server.run import open_desk
    from grader.server.sessions import Identity

    name = by or current_user()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if is_course_file(folder):
        opened = open_course_desk(read_course(folder), sandbox, port, say)
    else:
        opened = open_desk(folder, sandbox, port)
    with following_course(folder, say), suppress(KeyboardInterrupt), opened as server:
        words = Wording(language or server.site.rubric.settings.language)
        login, who = server.app.state.staff_login, Identity(name, name, "staff", language=language)

        def print_link() -> None:
            say([words("review.command.link", link=login.link_for(who, then=print_link))])

        say([words("review.command.open", folder=str(folder))])
        print_link()
        if not no_browser:
            # It has a link of its own, and may not return until it is closed.
            link = login.link_for(who)
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        try:
            server.run()
        finally:
            say([words("review.command.closing")])
