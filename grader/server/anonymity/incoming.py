"""Turns the pseudonyms in a marker's request into real names, and those of the answer back.

A real id or file name is taken as unknown. Else a marker could try one, and see whose page opens.
"""

from collections.abc import Iterator
from functools import cached_property
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import replace
from starlette.datastructures import FormData, MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.gradebook.shares import file_names_of
from grader.scoring import FilePlace, Grade
from grader.server.addresses import without_prefix
from grader.server.anonymity.outgoing import Masking
from grader.server.anonymity.pseudonyms import FILE, STUDENT
from grader.server.rights import is_anonymous, sees, students_in_sight
from grader.server.sessions import Identity, identity_of, text_of
from grader.server.site import Site

ONE_STUDENT, ONE_FILE = ("id", "copy"), ("file", "name")
"""The names of the parameters and fields that hold a student's id, and a file's path."""


class Unmasking:
    """For one request of one marker."""

    def __init__(self, site: Site, who: Identity, query: QueryParams) -> None:
        self._site, self._who, self._query = site, who, query
        self._pseudonyms = site.pseudonyms()

    def query(self) -> bytes:
        pairs = [(name, self._value(name, value)) for name, value in self._query.multi_items()]
        return urlencode(pairs, errors="replace").encode()

    def form(self, form: FormData) -> FormData:
        comment = dict(self._comment(form))
        return FormData(
            [
                (name, comment[name] if name in comment else self._value(name, str(value)))
                for name, value in form.multi_items()
            ]
        )

    def mask_headers(self, headers: MutableHeaders) -> None:
        if location := headers.get("location"):
            address, students = urlsplit(location), self._pseudonyms.of_student
            pairs = [(k, students[v] if k == "id" else v) for k, v in parse_qsl(address.query)]
            headers["location"] = address._replace(query=urlencode(pairs)).geturl()

    def _value(self, name: str, value: str) -> str:
        students = self._pseudonyms.student_of
        if name in ONE_STUDENT:
            return students.get(value, "")
        if name in ONE_FILE:
            return self._file(value)
        if name.partition(":")[0] == "student":  # the id comes last, after what the marker saw
            found = STUDENT.search(value)
            return value[: found.start()] + students.get(found[0], "") if found else ""
        if name == "place":
            return self._place(value)
        return self._with_files(value)

    def _with_files(self, text: str) -> str:
        """So that a student reads the name that they gave to a file."""
        return FILE.sub(lambda found: self._file(found[0]) or found[0], text)

    def _place(self, sent: str) -> str:
        try:
            place = msgspec.json.decode(sent, type=FilePlace)
        except msgspec.DecodeError:
            return ""
        return msgspec.json.encode(replace(place, file=self._file(place.file))).decode()

    def _comment(self, form: FormData) -> Iterator[tuple[str, str]]:
        """The marker saw the comment with gaps for names, which must not reach the student."""
        if "comment" not in form or (grade := self._grade()) is None:
            return
        redaction = Masking(self._site, self._who, grade).redaction
        for name in ("comment", "was:comment"):
            text = text_of(form, name)
            if text == redaction.text(grade.comment):
                yield name, grade.comment
            else:
                yield name, self._with_files(redaction.restored(text, grade.comment))

    def _file(self, pseudonym: str) -> str:
        """The path of a file that this marker may see. Empty if there is none."""
        if not FILE.fullmatch(pseudonym):
            return ""
        return self._listed_files.get(pseudonym) or self._viewed_files.get(pseudonym, "")

    @cached_property
    def _listed_files(self) -> dict[str, str]:
        paths = file_names_of(self._site.book, students_in_sight(self._site, self._who) or ())
        return {self._pseudonyms.of_file(path): path for path in paths}

    @cached_property
    def _viewed_files(self) -> dict[str, str]:
        """Those of the work that is asked for, which no judging may have listed yet."""
        site, number = self._site, self._query.get("attempt", "")
        counting = grade.attempt if (grade := self._grade()) else 0
        attempt = site.book.attempt(int(number[:18]) if number.isdecimal() else counting)
        if attempt is None or not sees(site, self._who, *attempt.students):
            return {}
        return {self._pseudonyms.of_file(p): p for p in site.views.work(attempt).upload.sizes}

    def _grade(self) -> Grade | None:
        """Of the student whom the address names."""
        student = self._pseudonyms.student_of.get(self._query.get("id", ""), "")
        return next(self._site.book.grades([student]), None)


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
