import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.lms.canvas import lti as canvas_lti
from grader.lms.lti import registry
from grader.support.http import is_secure
from tests.support.launches import connect, lti, register, secret
from tests.support.platforms import SCOPE, TOOL, Answer, platform
from tests.support.servers import RIGHT, until


def test_the_key_set_holds_one_lasting_public_key(server, visitor):
    [key] = visitor.get("/lti/jwks").json()["keys"]
    assert key.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    assert visitor.get("/lti/jwks").json() == {"keys": [key]}


def test_the_tool_asks_canvas_for_names_and_a_place_in_assignments(canvas):
    settings = canvas.tool[TOOL]
    assert settings["https://canvas.instructure.com/lti/privacy_level"] == "name_only"
    assert settings["messages"][0]["placements"] == ["assignment_selection"]
    assert SCOPE + "lineitem" not in canvas.tool["scope"].split()


def test_without_a_valid_invitation_no_address_is_fetched(server, monkeypatch):
    used = secret(server, "invite")
    with platform("moodle") as first:
        assert register(server, first, used).is_success
    course_key = f"/lti/register/{secret(server, 'key')}"
    monkeypatch.setattr(registry, "CODE_DAYS", -1)
    with platform("moodle") as lms:
        for invitation in ("/lti/register/guess", used, course_key, secret(server, "invite")):
            assert register(server, lms, invitation).status_code == 403
        assert lms.requests == []


@pytest.mark.parametrize(
    ("outage", "words"),
    [
        (Answer(503, "<b>Maintenance"), "answered 503 &lt;b&gt;Maintenance"),
        (Answer(200, "<html>Sign in"), "did not answer as its API should"),
        (Answer(200, {"issuer": 3}), "did not answer as its API should"),
        (Answer(200, " " * 2**21), "too long"),
        (Answer(302, Location="/login?token=x"), "redirects to /login)"),
    ],
)
def test_a_failed_registration_says_why_and_can_be_tried_again(server, visitor, outage, words):
    invitation = secret(server, "invite")
    assert "Paste this address" in visitor.get(invitation).text
    with platform("canvas") as lms:
        lms.outage = outage
        assert words in register(server, lms, invitation).text
        lms.outage = None
        assert register(server, lms, invitation).is_success


def test_a_site_cannot_register_under_anothers_name(server, moodle):
    with platform("moodle") as impostor:
        impostor.issuer = moodle.issuer
        assert f"claims to be {moodle.issuer}" in register(server, impostor).text
        assert "/registration" not in impostor.requests


def test_two_schools_with_one_issuer_keep_their_own_keys_and_tokens(server, visitor):
    settings = visitor.get("/lti/canvas.json").json()
    with platform("canvas") as north, platform("canvas") as south:
        for number, school in enumerate((north, south)):
            school.issuer, school.client_id = north.url, f"10{number}"
            school.key = ("first", "second")[number]
            school.tool = {
                "redirect_uris": [settings["target_link_uri"]],
                "jwks_uri": settings["public_jwk_url"],
                "scope": " ".join(settings["scopes"]),
                TOOL: settings,
            }
            given = "--canvas", school.url, "--issuer", north.url, "--client-id", school.client_id
            lti(server, "add", *given)
            connect(server, school)
            visitor.launch(school, f"student-{number}")
            visitor.hand_in(RIGHT)
            until(lambda school=school: school.scores)
            # A token of the other school would have cost a refused request.
            assert school.requests.count("/lineitems/1") == 1
        login = south.login("2")
        del login["client_id"]
        assert visitor.post("/lti/login", data=login).status_code == 403


def test_a_moodle_is_added_by_its_address_and_adding_it_again_keeps_its_courses(
    server, moodle, visitor
):
    lti(server, "add", "--moodle", f" {moodle.url}/", "--client-id", f"{moodle.client_id} ")
    assert visitor.launch(moodle, "2").url.path == "/me"
    printed = lti(server, "status")
    assert printed.count(moodle.client_id) == 1
    assert "Course <7>\n    Lab 1: 1 without a grade" in printed
    assert f"{server.url}/lti/login" in printed


def test_status_tells_a_grade_that_the_lms_refused_from_one_on_its_way(server, moodle, visitor):
    visitor.launch(moodle, "2")
    moodle.students = set()
    visitor.hand_in(RIGHT)
    assert until(lambda: "Lab 1: 1 failed" in lti(server, "status"))


@pytest.mark.parametrize(
    ("site", "issuer", "host"),
    [
        ("https://school.instructure.com/", "canvas.instructure.com", "sso.canvaslms.com"),
        ("https://a.beta.instructure.com", "canvas.beta.instructure.com", "sso.beta.canvaslms.com"),
        ("https://canvas.example.edu", "canvas.example.edu", "canvas.example.edu"),
    ],
)
def test_a_canvas_is_known_by_its_address(site, issuer, host):
    found = canvas_lti.platform(site, "1")
    assert found.issuer == f"https://{issuer}"
    assert found.keys_url == f"https://{host}/api/lti/security/jwks"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["add", "--client-id", "1"], "Give one of --canvas, --moodle"),
        (["add", "--client-id", "1", "--moodle", "moodle.example"], "starts with https://"),
        (["add", "--client-id", " ", "--moodle", "https://moodle.example"], "client id"),
        (["remove", "course", "999"], "There is no course 999"),
    ],
)
def test_a_wrong_call_names_its_fix(server, arguments, words):
    done = CliRunner().invoke(main, ["lti", arguments[0], str(server.book.folder), *arguments[1:]])
    assert (done.exit_code, words in done.output) == (2, True)


def test_only_https_leaves_this_machine():
    assert all(map(is_secure, ["https://lms.example/a?b", "http://localhost:1", "http://[::1]/"]))
    unsafe = ["http://lms.example", "javascript:1", "https://", "https://a:b", "https://a@b", "//a"]
    assert not any(map(is_secure, unsafe))
