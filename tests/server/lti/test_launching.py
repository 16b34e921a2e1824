import base64
import time

import jwt
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.lms.lti import keys, tickets
from grader.lms.lti.claims import Launch
from grader.support import http
from tests.support.launches import connected, form_in, lti, register, secret
from tests.support.platforms import CLAIM, ENDPOINT, INSTRUCTOR, LEARNER, ROLE, Answer, platform
from tests.support.servers import RIGHT, until

KEYS = st.sampled_from(["id", "title", "scope", "lineitem", "return_url"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("https://["),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
)


def is_refused(visitor, page, words):
    """With these words, and with no session."""
    return page.is_client_error and words in page.text and visitor.get("/me").status_code == 401


def test_a_student_lands_on_their_upload_page_which_only_their_lms_may_frame(lms, visitor):
    page = visitor.launch(lms, "2", name="Zoé <i>Roy</i>")
    assert page.url.path == "/me"
    assert "Zoé &lt;i&gt;Roy" in page.text
    assert page.headers["content-security-policy"] == f"frame-ancestors {lms.url}"
    assert visitor.get("/review").status_code == 403


def test_pages_are_in_the_language_of_the_lms_or_else_of_the_course(moodle, visitor):
    for locale, language in (("fr_ca", "fr"), ("de", "en")):
        page = visitor.launch(moodle, "2", **{CLAIM + "launch_presentation": {"locale": locale}})
        assert f'<html lang="{language}">' in page.text


@pytest.mark.parametrize("roles", [[LEARNER], [INSTRUCTOR]])
def test_pages_before_a_session_are_in_the_language_of_the_lms_too(moodle, visitor, roles):
    french = {CLAIM + "launch_presentation": {"locale": "fr"}}
    page = visitor.launch(moodle, "2", roles=roles, course="unconnected", **french)
    assert '<html lang="fr">' in page.text
    if roles == [INSTRUCTOR]:
        assert '<html lang="fr">' in visitor.submit(page, key="wrong").text


def test_a_login_may_come_by_get_and_without_its_client_id(moodle, visitor):
    login = moodle.login("2")
    del login["client_id"]
    assert visitor.submit(visitor.get("/lti/login", params=login)).url.path == "/me"


def test_two_launches_in_two_tabs_both_work(moodle, visitor):
    first, second = visitor.token(moodle, "2"), visitor.token(moodle, "2")
    assert [visitor.post("/lti/launch", data=t).url.path for t in (first, second)] == ["/me"] * 2


def test_a_second_launch_leaves_the_first_tabs_form_working(moodle, visitor):
    first = form_in(visitor.launch(moodle, "2"))[1]
    assert form_in(visitor.launch(moodle, "2"))[1] == first
    assert form_in(visitor.launch(moodle, "3"))[1] != first


def test_on_a_shared_computer_a_refused_launch_ends_the_last_persons_session(moodle, visitor):
    visitor.launch(moodle, "2")
    assert is_refused(visitor, visitor.launch(moodle, "3", course="8"), "not ready")


def test_a_browser_that_takes_no_cookie_in_its_own_window_is_told_so(moodle, visitor):
    login, headers = moodle.login("2") | {"tried": 1}, {"sec-fetch-dest": "document"}
    assert is_refused(
        visitor, visitor.get("/lti/login", params=login, headers=headers), "Allow them"
    )


def test_a_replayed_launch_is_refused_even_in_the_same_browser(moodle, visitor, other):
    token = visitor.token(moodle, "2")
    assert visitor.post("/lti/launch", data=token).url.path == "/me"
    assert visitor.post("/lti/launch", data=token).status_code == 403
    assert is_refused(other, other.post("/lti/launch", data=token), "already been used")


def test_an_old_token_is_refused_under_a_fresh_state(moodle, visitor, other):
    old = visitor.token(moodle, "2")["id_token"]
    page = other.post("/lti/launch", data=other.token(moodle, "3") | {"id_token": old})
    assert is_refused(other, page, "nonce")


def test_a_launch_begun_in_one_browser_signs_no_other_in(moodle, visitor, other):
    other.token(moodle, "3")
    page = other.post("/lti/launch", data=visitor.token(moodle, "2"))
    assert is_refused(other, page, "another browser")


def test_another_site_cannot_vouch_for_a_browser_by_posting_the_secret(moodle, visitor, other):
    token = visitor.token(moodle, "2") | {"stored": visitor.cookies["lti-browser"]}
    page = other.post("/lti/launch", data=token, headers={"origin": moodle.url})
    assert is_refused(other, page, "another browser")


def test_a_login_expires(moodle, visitor, monkeypatch):
    monkeypatch.setattr(tickets, "SECONDS", 0)
    assert is_refused(visitor, visitor.launch(moodle, "2"), "expired")


def test_open_logins_are_bounded_in_number(monkeypatch):
    monkeypatch.setattr(tickets, "MOST", 2)
    store = tickets.Tickets()
    issued = [store.issue(n) for n in (1, 2, 3)]
    assert [store.take(ticket) for ticket in issued] == [None, 2, 3]


def test_a_token_with_a_wrong_or_missing_claim_is_refused(moodle, visitor):
    now, ours = int(time.time()), moodle.client_id
    for claims in (
        {"iss": "http://localhost"},
        {"aud": "another-tool"},
        {"aud": [ours, "another-tool"]},
        {"aud": [ours, "another-tool"], "azp": "another-tool"},
        {"exp": now - 300},
        {"exp": None},
        {"iat": now + 300},
        {"nonce": None},
        {"sub": None},
        {"sub": "x" * 256},
        {CLAIM + "version": "1.1"},
        {CLAIM + "roles": LEARNER},
        {CLAIM + "deployment_id": None},
        {CLAIM + "resource_link": None},
        {CLAIM + "resource_link": "1"},
        {CLAIM + "message_type": "LtiSubmissionReviewRequest"},
    ):
        page = visitor.launch(moodle, "2", **claims)
        assert is_refused(visitor, page, "could not be verified"), claims


def test_a_second_audience_and_a_clock_that_is_ahead_are_accepted(moodle, visitor):
    claims = {"aud": ["lms", moodle.client_id], "azp": moodle.client_id, "iat": time.time() + 20}
    assert visitor.launch(moodle, "2", **claims).url.path == "/me"


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(sorted(set(Launch.__struct_encode_fields__) - {"iss"})), JSON)
def test_no_value_of_a_claim_makes_the_server_fail(moodle, visitor, claim, value):
    assert not visitor.launch(moodle, "2", **{claim: value}).is_server_error


def test_a_token_that_the_platform_did_not_sign_is_refused(moodle, visitor):
    def encoded(text):
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    for forge in (
        lambda claims: moodle.sign(claims, key="second"),
        lambda claims: jwt.encode(claims, None, "none", {"kid": moodle.key}),
        lambda claims: jwt.encode(claims, "k" * 32, "HS256", {"kid": moodle.key}),
        lambda _: f"{encoded('[]')}.{encoded('3')}.x",
        lambda _: "é.é.é",
        lambda _: "",
    ):
        token = visitor.token(moodle, "2")
        claims = jwt.decode(token["id_token"], options={"verify_signature": False})
        forged = forge(claims | {CLAIM + "roles": [INSTRUCTOR]})
        page = visitor.post("/lti/launch", data=token | {"id_token": forged})
        assert is_refused(visitor, page, "could not be verified")


def test_keys_are_fetched_once_and_again_when_the_platform_changes_them(
    moodle, visitor, monkeypatch
):
    monkeypatch.setattr(keys, "RETRY_SECONDS", 0)
    visitor.launch(moodle, "2")
    assert moodle.requests.count("/mod/lti/certs.php") == 1
    moodle.key = "second"
    assert visitor.launch(moodle, "2").url.path == "/me"


def test_a_launch_says_so_when_the_platform_is_down_or_hangs(server, visitor, monkeypatch):
    with platform("moodle") as lms:
        register(server, lms)
        lms.outage = Answer(503, "Maintenance")
        page = visitor.launch(lms, "2")
        assert (page.status_code, "cannot reach" in page.text) == (502, True)
        monkeypatch.setattr(http, "SILENCE", 0.2)
        lms.outage = None
        lms.open.clear()
        assert "did not answer in time" in visitor.launch(lms, "2").text


def test_the_platforms_own_refusal_is_passed_on(canvas, visitor):
    login = canvas.login("2")
    visitor.post("/lti/login", data=login)
    page = visitor.submit(visitor.post("/lti/login", data=login))
    assert is_refused(visitor, page, "launch_no_longer_valid")


def test_an_unknown_platform_or_a_bookmark_gets_a_clear_refusal(moodle, visitor):
    page = visitor.post("/lti/login", data=moodle.login("2") | {"client_id": "<script>x"})
    assert is_refused(visitor, page, "client &lt;script&gt;x")
    for path in ("/lti/login", "/lti/launch", "/lti/select"):
        assert is_refused(visitor, visitor.get(path), "only works from your course")


@pytest.mark.parametrize(
    ("roles", "home"),
    [
        ([INSTRUCTOR], "/review"),
        ([ROLE + "membership/Instructor#TeachingAssistant"], "/review"),
        ([LEARNER, ROLE + "institution/person#Instructor"], "/me"),
        ([LEARNER, ROLE + "system/person#Administrator"], "/me"),
        ([ROLE + "institution/person#Instructor", ROLE + "system/person#Administrator"], None),
        ([ROLE + "membership#Mentor", ROLE + "membership#ContentDeveloper"], None),
        ([], None),
    ],
)
def test_rights_come_from_course_roles_alone(canvas, visitor, roles, home):
    page = visitor.launch(canvas, "9", roles=roles)
    assert page.url.path == home if home else is_refused(visitor, page, "Only the students")
    assert visitor.get("/review").is_success == (home == "/review")


def test_an_instructor_of_another_course_gets_no_rights_without_a_key(server, moodle, visitor):
    spent = secret(server, "key")
    visitor.submit(visitor.launch(moodle, "8", roles=[INSTRUCTOR], course="5"), key=spent)
    visitor.cookies.clear()
    invitation = secret(server, "invite").rpartition("/")[2]
    for elsewhere in ({"course": "8"}, {CLAIM + "deployment_id": "4"}):
        page = visitor.launch(moodle, "9", roles=[INSTRUCTOR], **elsewhere)
        for key in ("", "guess", spent, invitation):
            page = visitor.submit(page, key=key)
            assert is_refused(visitor, page, "This key is wrong")
        assert is_refused(visitor, visitor.launch(moodle, "2", **elsewhere), "not ready")


def test_a_course_of_the_same_number_on_another_platform_is_not_connected(server, moodle, visitor):
    with platform("moodle") as twin:
        register(server, twin)
        assert "Course key" in visitor.launch(twin, "teacher", roles=[INSTRUCTOR]).text
    assert visitor.get("/review").status_code == 401


def test_a_key_is_taken_as_people_type_it_and_only_with_a_launch(server, moodle, visitor):
    key = secret(server, "key")
    assert is_refused(visitor, visitor.post("/lti/connect", data={"key": key}), "expired")
    page = visitor.launch(moodle, "9", roles=[INSTRUCTOR], course="8")
    assert "Course &lt;8&gt;" in page.text
    assert visitor.submit(page, key=f" {key.upper().replace('-', ' ')}\n").url.path == "/review"
    assert visitor.submit(page, key=key).status_code == 403


def test_a_course_that_is_removed_can_launch_no_more(server, moodle, visitor):
    [(number,)] = server.book.query("SELECT max(id) FROM lti_courses")
    lti(server, "remove", "course", str(number))
    assert is_refused(visitor, visitor.launch(moodle, "2"), "not ready")


def test_staff_are_told_when_an_activity_takes_no_grades(moodle, visitor):
    page = visitor.launch(moodle, "9", roles=[INSTRUCTOR], link="2", **{ENDPOINT: None})
    assert "takes no grades" in page.text
    assert visitor.get("/review").is_success


def test_deep_linking_creates_the_activity_with_its_column(server, lms, visitor):
    page = visitor.launch(lms, "9", roles=[INSTRUCTOR], select=True)
    assert '"><b>' not in page.text
    assert visitor.submit(page).text == "Activity added"
    [item] = lms.items
    address = {"url": f"{server.url}/lti/launch"} if lms.family == "canvas" else {}
    column = {"scoreMaximum": 100, "label": "Sums"}
    assert item == {"type": "ltiResourceLink", "title": "Sums", "lineItem": column, **address}
    assert is_refused(visitor, visitor.launch(lms, "2", select=True), "Only an instructor")


def test_a_student_never_reaches_anothers_pages(server, moodle, visitor, other):
    visitor.launch(moodle, "2")
    address = visitor.hand_in(RIGHT).url
    with connected(server, "moodle") as twin:
        for lms, user in ((moodle, "3"), (twin, "2")):
            assert address.path + '"' not in other.launch(lms, user).text
            assert other.get(address).status_code == 404
            assert other.get(f"{address}/state").status_code == 404
    assert visitor.get(address).is_success


def test_an_upload_from_a_forged_form_is_refused(moodle, visitor, other):
    theirs = form_in(other.launch(moodle, "3"))[1]
    visitor.launch(moodle, "2")
    for fields in ({}, theirs):
        answer = visitor.post("/me", data=fields, files={"files": ("sums.py", b"")})
        assert answer.status_code == 403
    assert 'href="/me/' not in visitor.get("/me").text


def test_markup_in_a_file_name_stays_text(moodle, visitor):
    visitor.launch(moodle, "2")
    address = visitor.hand_in({"<img src=x onerror=alert(1)>.py": RIGHT["sums.py"]}).url
    until(lambda: visitor.get(f"{address}/state").json()["done"])
    page = visitor.get(address).text
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page
