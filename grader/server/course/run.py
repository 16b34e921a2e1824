"""Starts and stops the server of a course."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

from grader.assignment import Assignment, load_assignment, read_folder
from grader.course.file import Course
from grader.course.opening import Say, open_course
from grader.course.staff import appoint
from grader.messages import tell
from grader.pipeline.workers import Workers
from grader.sandbox import Backend
from grader.server.config import desk_config, read_config
from grader.server.course.app import course_app
from grader.server.course.site import CourseSite, Watch
from grader.server.folder import Folder
from grader.server.grading import Grading
from grader.server.regrading import DeskGrading
from grader.server.run import Server, listen, run_loops

IDLE_SECONDS = 120.0
"""How long a lab keeps its workers, and so its sandboxes, after its last hand-in."""


@contextmanager
def open_course_server(
    course: Course,
    get_workers: Callable[[Assignment], AbstractContextManager[Workers]],
    host: str = "127.0.0.1",
    port: int = 0,
    backend: Backend = "docker",
    say: Say = lambda _: None,
    idle_seconds: float = IDLE_SECONDS,
) -> Iterator[Server]:
    """As `open_server`, for all the labs. `say` gets the notes, and staff's invitations."""
    with ExitStack() as stack:
        listener, own_url = stack.enter_context(listen(host, port))
        config = read_config(own_url)
        assignments = {id: load_assignment(lab.assignment) for id, lab in course.labs.items()}
        book = stack.enter_context(open_course(course, say, for_serving=True))
        for invitation in appoint(book):
            name, link = invitation.member.name, invitation.link(config.url)
            say([tell("course-file.invitation", name=name, link=link)])
        site = CourseSite(book, config, backend, assignments)
        server = Server(site, listener, course_app(site))
        gradings, first_turn = {}, threading.Lock()
        for id, lab in site.labs.items():
            workers, model = partial(get_workers, assignments[id]), assignments[id].reference
            gradings[id] = Grading(lab.book, lab.changes, workers, read_folder(model), idle_seconds)
            lab.loops += [Folder(lab.book, lab.roll, lab.changes, 0, first_turn), gradings[id]]
        site.loops.append(watch := Watch(site, [each.is_current for each in gradings.values()]))
        run_loops(stack, site, watch.may_send)
        for id, lab in site.labs.items():
            run_loops(stack, lab, gradings[id].is_current)
        yield server


@contextmanager
def open_course_desk(
    course: Course, backend: Backend = "docker", port: int = 0, say: Say = lambda _: None
) -> Iterator[Server]:
    """As `open_desk`, for all the labs."""
    with ExitStack() as stack:
        book = stack.enter_context(open_course(course, say))
        appoint(book)
        listener, own_url = stack.enter_context(listen("127.0.0.1", port))
        site, first_turn = CourseSite(book, desk_config(own_url), backend, {}), threading.Lock()
        site.loops.append(Watch(site))
        run_loops(stack, site)
        for lab in site.labs.values():
            regrading = DeskGrading(lab.book, lab.changes, backend)
            lab.require_grading = regrading.require
            lab.loops += [Folder(lab.book, lab.roll, lab.changes, 0.5, first_turn), regrading]
            run_loops(stack, lab)
        yield Server(site, listener, course_app(site, desk_only=True))
