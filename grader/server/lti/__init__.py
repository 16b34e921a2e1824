"""LTI 1.3: students and staff come in from their LMS, and grades go back to it.

An administrator registers a platform, and an instructor connects a course, each with a one-time
secret from `grader lti`. A launch from any other course is refused, whatever its roles.
"""

from fastapi import FastAPI

from grader.server.lti import launching, registering
from grader.server.lti.registry import TABLES
from grader.server.site import Site


def install(app: FastAPI, site: Site) -> None:
    site.book.add_tables(TABLES)
    # `grader lti` prints addresses, from another process.
    site.book.put_blob("lti-address", site.config.url.encode(), personal=False)
    app.include_router(registering.router)
    app.include_router(launching.Entrance(site).router)
