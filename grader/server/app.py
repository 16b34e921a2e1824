"""Puts the routes of one server together."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from grader.delivery.webhook import ResultWebhook
from grader.errors import GraderFault, UserError
from grader.results import msg
from grader.server import health, hook, login, lti, regrades, review, student
from grader.server.guard import Guard
from grader.server.logs import log
from grader.server.pages import refusal
from grader.server.refusals import Refused
from grader.server.site import Site


def create_app(site: Site, *, desk_only: bool = False) -> FastAPI:
    """The app of a lab that is served alone. With `desk_only`, it leaves out what an LMS calls."""
    app = lab_app(site, desk_only=desk_only)
    add_entrance(app, site)
    if not desk_only:
        lti.install(app, site)
    return app


def add_entrance(app: FastAPI, site: Site) -> None:
    """Add what a server has once, however many labs it serves: its limits and its sign-in."""
    app.add_middleware(Guard, config=site.config)
    app.state.staff_login = login.StaffLogin(site)
    app.include_router(login.router)


def bare_app(site: Site) -> FastAPI:
    """An app with no route yet, which words its refusals."""
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for kind in (Refused, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    for fault in (UserError, GraderFault, Exception):
        app.add_exception_handler(fault, _apologise)
    return app


def lab_app(site: Site, *, desk_only: bool = False) -> FastAPI:
    """The routes that each lab has. A course mounts them at `site.at.prefix`."""
    app = bare_app(site)
    app.include_router(student.router)
    app.include_router(regrades.router)
    review.install(app, site)
    if desk_only:
        return app

    for module in (health, hook):
        app.include_router(module.router)
    if (signer := site.config.hook) and (address := site.config.result_url):
        site.outbox.add(ResultWebhook(site.book, address, signer, site.feedback_url, site.lab))
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, Refused):
        status = error.status_code if isinstance(error, HTTPException) else 400
        words = msg("server.not-found") if status in (404, 405) else msg("server.bad-request")
        error = Refused(status, words)
    return refusal(request, error)


async def _apologise(request: Request, error: Exception) -> Response:
    """The cause, such as a full disk, is for the log. Uvicorn logs that of any other error."""
    if isinstance(error, UserError | GraderFault):
        log("request.failed", "error", cause=str(error))
        return refusal(request, Refused(503, msg("server.fault"), 30))
    return refusal(request, Refused(500, msg("server.fault")))
