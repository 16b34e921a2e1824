"""Puts the routes of a course together."""

from fastapi import FastAPI

from grader.server import health, lti, review
from grader.server.app import add_entrance, bare_app, lab_app
from grader.server.course import student, table
from grader.server.course.site import CourseSite


def course_app(site: CourseSite, *, desk_only: bool = False) -> FastAPI:
    """With `desk_only`, it leaves out what an LMS calls."""
    app = bare_app(site)
    add_entrance(app, site)
    for module in (table, student):
        app.include_router(module.router)
    review.install_for_totals(app)
    if not desk_only:
        app.include_router(health.router)
        lti.install(app, site)
    for lab in site.labs.values():
        app.mount(lab.at.prefix, lab_app(lab, desk_only=desk_only))
    return app
