"""The one HTTP client, against listeners on loopback."""

import pytest

from grader.support.http import HostDown, HttpClient, RequestFailed, RequestRefused, pause_after
from tests.support.stand_ins import HANG_UP, Site, redirect


@pytest.fixture
def site():
    with Site() as site:
        yield site


def failure_of(address, pauses, **options):
    with HttpClient(tries=3, sleep=pauses.append) as client, pytest.raises(RequestFailed) as error:
        client.request("POST", address, **options).check()
    return error.value


@pytest.mark.parametrize(
    ("answer", "repeatable", "kind", "tries"),
    [
        (HANG_UP, True, HostDown, 3),
        (HANG_UP, False, RequestFailed, 1),
        ((503, {}, b""), True, HostDown, 3),
        ((503, {}, b""), False, RequestFailed, 1),
        ((429, {}, b""), False, HostDown, 3),
        ((429, {"Retry-After": "600"}, b""), True, HostDown, 1),
        ((500, {}, b""), True, RequestFailed, 1),
        ((400, {}, b""), True, RequestRefused, 1),
        (redirect("/login"), True, RequestRefused, 1),
    ],
)
def test_a_request_is_repeated_only_where_that_is_harmless(site, answer, repeatable, kind, tries):
    site.on("POST", answer, times=9)
    failure = failure_of(site.url, pauses := [], repeatable=repeatable)
    assert (type(failure), len(site.requests), pauses) == (kind, tries, [1, 2][: tries - 1])


def test_a_password_in_the_address_is_used_and_never_shown(site):
    failure = failure_of(site.url.replace("//", "//me:hunter2@") + "/t0ken", [])
    assert site.requests[0].headers["Authorization"].startswith("Basic ")
    assert str(failure) == "127.0.0.1 answered 404"


def test_pauses_double_up_to_five_minutes_unless_more_is_asked():
    assert [pause_after(failures) for failures in (1, 2, 3, 9, 10, 10**6)] == [
        1,
        2,
        4,
        256,
        300,
        300,
    ]
    assert [pause_after(3, asked) for asked in (1, 900, 10**9)] == [4, 900, 3600]
