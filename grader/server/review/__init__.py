"""The staff's pages: the class, one student's desk, marking across the class, and what follows."""

from fastapi import FastAPI

from grader.server.anonymity.incoming import AnonymousMarking
from grader.server.review import (
    across,
    appeals,
    desk,
    exporting,
    groups,
    items,
    publishing,
    queue,
    regrades,
    shares,
    staff,
    teams,
    work,
)
from grader.server.site import Site


def install(app: FastAPI, site: Site) -> None:
    app.add_middleware(AnonymousMarking, site=site)
    app.state.markers = queue.Markers()
    app.state.undone = {}  # by marker, until their next page has said it
    app.state.answers, app.state.exported = across.Answers(site.book), None
    for module in (queue, desk, work, across, groups, items, teams, appeals, publishing, exporting):
        app.include_router(module.router)
    for module in (staff, shares, regrades):
        app.include_router(module.router)


def install_for_totals(app: FastAPI) -> None:
    """Add to a course's own pages those that send and export grades, and that of its staff."""
    app.state.undone, app.state.exported = {}, None
    for module in (publishing, exporting, staff):
        app.include_router(module.router)
