"""Turns the pseudonyms in a marker's request into real names, and those of the answer back.

A real id or file name is taken as unknown. Else a marker could try one, and see whose page opens.
"""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import replace
from starlette.datastructures import FormData, MutableHeaders, QueryParams, UploadFile
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.gradebook.shares import file_names_of
from grader.scoring import FilePlace
from grader.server.addresses import without_prefix
from grader.server.anonymity.outgoing import Masking
from grader.server.anonymity.pseudonyms import FILE, STUDENT, pseudonyms_of
from grader.server.rights import is_anonymous, sees, students_in_sight
from grader.server.sessions import Identity, identity_of
from grader.server.site import Site
from grader.support.text import unix_lines

ONE_STUDENT, ONE_FILE = ("id", "copy"), ("file", "name")
"""The names of the parameters and fields that hold a student's id, and a file's path."""


class Unmasking:
    """For one request of one marker."""

    def __init__(self, site: Site, who: Identity, query: QueryParams) -> None:
        self._site, self._who, self._query = site, who, query
        self._pseudonyms = pseudonyms_of(site.book)

    def query(self) -> bytes:
        pairs = [(name, self._value(name, value)) for name, value in self._query.multi_items()]
        return urlencode(pairs, errors="replace").encode()

    def form(self, form: FormData) -> FormData:
        fields: list[tuple[str, str | UploadFile]] = [
            (name, self._value(name, value))
            for name, value in form.multi_items()
            if isinstance(value, str) and name not in ("comment", "was:comment")
        ]
        return FormData([*fields, *self._comment(form)])

    def mask_headers(self, headers: MutableHeaders) -> None:
        if location := headers.get("location"):
            address, students = urlsplit(location), self._pseudonyms.of_student
            pairs = [(k, students[v] if k == "id" else v) for k, v in parse_qsl(address.query)]
            headers["location"] = address._replace(query=urlencode(pairs)).geturl()
        if "filename" in headers.get("content-disposition", ""):
            name = quote(posixpath.basename(self._query.get("name", "")), safe="")
            headers["content-disposition"] = f"attachment; filename*=UTF-8''{name}"

    def _value(self, name: str, value: str) -> str:
        students = self._pseudonyms.student_of
        if name in ONE_STUDENT:
            return students.get(value, "")
        if name in ONE_FILE:
            return self._files.get(value, "")
        if name.partition(":")[0] == "student":  # the id comes last, after what the marker saw
            found = STUDENT.search(value)
            return value[: found.start()] + students.get(found[0], "") if found else ""
        if name == "place":
            return self._place(value)
        return self._with_files(value)

    def _with_files(self, text: str) -> str:
        """So that a student reads the name that they gave to a file."""
        return FILE.sub(lambda found: self._files.get(found[0], found[0]), text)

    def _place(self, sent: str) -> str:
        try:
            place = msgspec.json.decode(sent, type=FilePlace)
        except msgspec.DecodeError:
            return ""
        return msgspec.json.encode(replace(place, file=self._files.get(place.file, ""))).decode()

    def _comment(self, form: FormData) -> Iterator[tuple[str, str]]:
        """The marker saw the comment with gaps for names, which must not reach the student."""
        student = self._pseudonyms.student_of.get(self._query.get("id", ""), "")
        grade = next(self._site.book.grades([student]), None)
        redaction = grade and Masking(self._site, self._who, grade).redaction
        for name in ("comment", "was:comment"):
            if isinstance(text := form.get(name), str):
                text = unix_lines(text).strip()
                if grade and redaction and text == redaction.text(grade.comment):
                    yield name, grade.comment
                else:
                    whole = redaction.restored(text, grade.comment) if grade and redaction else text
                    yield name, self._with_files(whole)

    @cached_property
    def _files(self) -> dict[str, str]:
        """The paths of the files that this marker may see, by pseudonym."""
        site, number = self._site, self._query.get("attempt", "")
        paths = file_names_of(site.book, students_in_sight(site, self._who) or ())
        attempt = site.book.attempt(int(number[:18])) if number.isdecimal() else None
        if attempt and attempt.state != "graded" and sees(site, self._who, *attempt.students):
            paths |= site.views.work(attempt).upload.sizes.keys()  # no judging has listed them
        return {self._pseudonyms.of_file(path): path for path in paths}


class AnonymousMarking:
    """The middleware. `sessions.AnyForm` has the form translated, through `request.state`."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        who = identity_of(request) if without_prefix(scope["path"]).startswith("/review") else None
        if who is None or not is_anonymous(self._site, who):
            await self._app(scope, receive, send)
            return
        unmasking = await run_in_threadpool(Unmasking, self._site, who, request.query_params)
        scope["query_string"] = await run_in_threadpool(unmasking.query)
        request.state.unmask_form = unmasking.form

        async def send_masked(message: Message) -> None:
            if message["type"] == "http.response.start":
                unmasking.mask_headers(MutableHeaders(scope=message))
            await send(message)

        await self._app(scope, receive, send_masked)
