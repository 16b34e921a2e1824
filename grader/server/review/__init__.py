"""The review pages: the queue, one student's desk, groups of like cases, and publishing."""

from fastapi import FastAPI

from grader.server.review import desk, groups, publishing, queue
from grader.server.site import Site


def install(app: FastAPI, site: Site) -> None:
    app.state.markers, app.state.viewer = queue.Markers(), desk.Viewer(site)
    for module in (queue, desk, groups, publishing):
        app.include_router(module.router)
