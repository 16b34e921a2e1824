"""An LTI 1.3 platform on loopback, with the habits of Moodle or of Canvas.

It checks what the tool sends with PyJWT alone, and shares no code with the tool. Its address says
`localhost` and the tool's `127.0.0.1`, so a browser takes them for two sites.
"""

import html
import json
import re
import secrets
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = SPEC + "lti/claim/"
SCOPE = SPEC + "lti-ags/scope/"
ENDPOINT = SPEC + "lti-ags/claim/endpoint"
TOOL = SPEC + "lti-tool-configuration"
EXTENSION = "https://canvas.instructure.com/lti/submission"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = ROLE + "membership#Learner", ROLE + "membership#Instructor"
PATHS = {
    "moodle": ("/mod/lti/auth.php", "/mod/lti/token.php", "/mod/lti/certs.php"),
    "canvas": ("/api/lti/authorize_redirect", "/login/oauth2/token", "/api/lti/security/jwks"),
}
STORAGE = """<script>const kept = {}; let heard = 0;
onmessage = ({data: {subject, message_id, key, value}, source, origin}) => {
  if (!heard++) return; // as when this frame is still loading
  if (subject === "lti.put_data") kept[origin + key] = value;
  const answer = {subject: subject + ".response", message_id, key, value: kept[origin + key]};
  source.postMessage(answer, origin);
};</script>"""


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


class Answer(Exception):
    def __init__(self, status, body="", **headers):
        self.status, self.headers = status, headers
        self.body = body if isinstance(body, str) else json.dumps(body)


def need(condition, status, why=""):
    if not condition:
        raise Answer(status, {"error": why})


def posting(action, fields, target="_self"):
    inputs = (
        f'<input type="hidden" name="{n}" value="{html.escape(v)}">' for n, v in fields.items()
    )
    form = f'<form method="post" action="{html.escape(action)}" target="{target}">'
    return f"{form}{''.join(inputs)}</form><script>document.forms[0].submit()</script>"


class Platform:
    def __init__(self, family, url):
        self.family, self.url, self.issuer = family, url, url
        self.key = "first"
        self.client_id, self.tool, self.registration_token = "", {}, "once"
        self.hints, self.tokens, self.assertions, self.students = {}, {}, set(), set()
        self.maximum = 20.0
        self.published, self.attempts_allowed = True, None
        self.cells = {}
        """By column and user: `grade`, `comments`, `stamp`, and the dates of `attempts`."""
        self.scores, self.items, self.requests = [], [], []
        self.locked = set()
        """Each score that it took, each deep-linked item, and each path that was asked for."""
        self.outage = None
        """An `Answer` that it gives to the tool's every request."""
        self.mishaps = []
        """For the next scores: an `Answer` to give instead, or "lose" to take one and hang up."""
        self.open = threading.Event()
        """Clear it, and the platform hangs."""
        self.open.set()

    def cell(self, user, column="1"):
        blank = SimpleNamespace(grade=None, comments=[], stamp=0, attempts=[])
        return self.cells.setdefault((column, user), blank)

    def login(self, user, roles=(LEARNER,), name="", course="7", link="1", select=False, **more):
        """The fields of a login request. `more` changes claims, and None leaves one out."""
        claims = {
            "sub": user,
            "name": name or None,
            CLAIM + "version": "1.3.0",
            CLAIM + "deployment_id": "3",
            CLAIM + "roles": list(roles),
            CLAIM + "context": {"id": course, "title": f"Course <{course}>"},
            CLAIM + "tool_platform": {"product_family_code": self.family},
            CLAIM + "launch_presentation": {"return_url": f"{self.url}/back", "height": None},
        }
        if select:
            claims[CLAIM + "message_type"] = "LtiDeepLinkingRequest"
            claims[SPEC + "lti-dl/claim/deep_linking_settings"] = {
                "deep_link_return_url": f'{self.url}/selected?course={course}&key="><b>',
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe", "window"],
                "data": "to echo",
            }
        else:
            item = f"/lineitems/{link}" + ("?type_id=3" if self.family == "moodle" else "")
            claims[CLAIM + "message_type"] = "LtiResourceLinkRequest"
            claims[CLAIM + "resource_link"] = {"id": link, "title": f"Lab {link}"}
            claims[ENDPOINT] = {"scope": self.tool["scope"].split(), "lineitem": self.url + item}
        if LEARNER in roles:
            self.students.add(user)
        self.hints[hint := secrets.token_hex(8)] = claims | more
        target = self.tool[TOOL]["messages"][0] if select else self.tool[TOOL]
        fields = {
            "iss": self.issuer,
            "client_id": self.client_id,
            "login_hint": user,
            "lti_message_hint": hint,
            "target_link_uri": target["target_link_uri"],
        }
        return fields | ({"lti_storage_target": "forwarding"} if self.family == "canvas" else {})

    def course_page(self, user, **login):
        """The address of a page that launches the tool in its frame named `tool`."""
        self.hints[number := secrets.token_hex(8)] = self.login(user, **login)
        return f"{self.url}/course?page={number}"

    def sign(self, claims, key=None):
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": self.client_id, "iat": now, "exp": now + 60} | claims
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(present, private_key(key or self.key), "RS256", {"kid": self.key})

    def answer(self, method, path, query, headers, body):
        auth, token, keys = PATHS[self.family]
        if path == "/course":
            frames = '<iframe name="forwarding" src="/storage" hidden></iframe>'
            frames += '<iframe name="tool" style="width: 100%; height: 92vh; border: 0"></iframe>'
            launch = posting(self.tool["initiate_login_uri"], self.hints[query["page"]], "tool")
            return f'<link rel="icon" href="data:,"><b>{self.family}</b>{frames}{launch}'
        if path == "/storage":
            return STORAGE
        if path == auth:
            return self._authorise(query)
        if path == "/selected":
            return self._take_items(dict(parse_qsl(body))["JWT"])
        self.open.wait(30)
        if self.outage:
            raise self.outage
        bearer = headers.get("Authorization", "").removeprefix("Bearer ")
        if path == keys:
            public = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(self.key).public_key(), True)
            return {"keys": [public | {"kid": self.key, "alg": "RS256", "use": "sig"}]}
        if path == "/configuration":
            need(self.family == "moodle" or bearer == self.registration_token, 401)
            return {
                "issuer": self.issuer,
                "authorization_endpoint": self.url + auth,
                "token_endpoint": self.url + token,
                "jwks_uri": self.url + keys,
                "registration_endpoint": self.url + "/registration",
                SPEC + "lti-platform-configuration": {"product_family_code": self.family},
            } | ({"authorization_server": "localhost"} if self.family == "canvas" else {})
        if (method, path) == ("POST", "/registration"):
            need(bearer == self.registration_token, 401, "this token has been used")
            return self._register(json.loads(body))
        if (method, path) == ("POST", token):
            return self._grant(dict(parse_qsl(body)), self.url + token)
        found = re.fullmatch(r"/lineitems/(\w+)(/scores|/results)?", path)
        need(found and (self.family == "canvas" or query.get("type_id") == "3"), 404)
        scope = {"/scores": "score", "/results": "result.readonly", None: "lineitem.readonly"}
        need(SCOPE + scope[found[2]] in self.tokens.get(bearer, ()), 401)
        if found[2] == "/scores":
            need(headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json", 400)
            return self._score(found[1], json.loads(body))
        if found[2] is None:
            return {"id": self.url + path, "scoreMaximum": self.maximum}
        cell = self.cell(query["user_id"], found[1])
        result = {"userId": query["user_id"], "resultMaximum": self.maximum}
        result |= {"resultScore": cell.grade, "comment": (cell.comments or [None])[-1]}
        return [] if cell.grade is None else [result]

    def _register(self, tool):
        need(tool["token_endpoint_auth_method"] == "private_key_jwt", 400)
        need("id_token" in tool["response_types"], 400)
        need({"implicit", "client_credentials"} <= set(tool["grant_types"]), 400)
        need(tool[TOOL]["domain"] == urlsplit(tool[TOOL]["target_link_uri"]).netloc, 400)
        self.tool, self.client_id, self.registration_token = tool, secrets.token_hex(6), None
        return tool | {"client_id": self.client_id}

    def _authorise(self, query):
        need(query["redirect_uri"] in self.tool["redirect_uris"], 400)
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        need(
            query.items() >= (fixed | {"prompt": "none", "client_id": self.client_id}).items(), 400
        )
        claims = self.hints.pop(query["lti_message_hint"], None)
        if claims is None:
            fields = {"error": "launch_no_longer_valid"}
        else:
            fields = {"id_token": self.sign({"nonce": query["nonce"]} | claims)}
        return posting(query["redirect_uri"], fields | {"state": query["state"]})

    def _from_tool(self, token, audience):
        with urlopen(self.tool["jwks_uri"]) as response:
            key = jwt.PyJWKSet.from_json(response.read())[jwt.get_unverified_header(token)["kid"]]
        expected = {"audience": audience, "issuer": self.client_id}
        try:
            return jwt.decode(token, key, ["RS256"], {"require": ["exp", "iat"]}, **expected)
        except jwt.PyJWTError as error:
            raise Answer(400, {"error": "invalid_client", "why": str(error)}) from error

    def _take_items(self, token):
        claims = self._from_tool(token, self.issuer)
        need(claims[CLAIM + "message_type"] == "LtiDeepLinkingResponse", 400)
        need(claims[CLAIM + "deployment_id"] == "3", 400)
        need(claims[SPEC + "lti-dl/claim/data"] == "to echo", 400)
        self.items += claims[SPEC + "lti-dl/claim/content_items"]
        return "Activity added"

    def _grant(self, form, address):
        need(form["grant_type"] == "client_credentials", 400)
        claims = self._from_tool(form["client_assertion"], address)
        need(claims["sub"] == self.client_id and claims["jti"] not in self.assertions, 400)
        need(set(form["scope"].split()) <= set(self.tool["scope"].split()), 400, "invalid_scope")
        self.assertions.add(claims["jti"])
        self.tokens[token := secrets.token_hex(8)] = form["scope"].split()
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _score(self, column, score):
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, Answer):
            raise mishap
        cell = self.cell(score["userId"], column)
        stamp = datetime.fromisoformat(score["timestamp"]).timestamp()
        comments = [score["comment"]] if score.get("comment") else []
        need("activityProgress" in score, 400)
        if self.family == "moodle":
            for is_refused, status in (
                (score["userId"] not in self.students, 400),
                (int(stamp) <= cell.stamp, 409),
                (score["userId"] in self.locked, 500),
            ):
                if is_refused:
                    raise Answer(status, "[]")
            counts = score["gradingProgress"] == "FullyGraded"
            cell.stamp, cell.comments = int(stamp), comments
        else:
            need(score["userId"] in self.students, 422, "not a student")
            need(self.published, 422, "This assignment is still unpublished")
            need(stamp >= cell.stamp, 400, "before last updated timestamp")
            need(score.get("scoreGiven", 0) >= 0, 422)
            if score.get(EXTENSION, {}).get("new_submission", True):
                need(len(cell.attempts) != self.attempts_allowed, 422, "no attempt left")
                date = score.get("submission", {}).get("submittedAt")
                cell.attempts.append(datetime.fromisoformat(date) if date else datetime.now())
            counts = score["gradingProgress"] in ("FullyGraded", "PendingManual")
            cell.stamp, cell.comments = stamp, cell.comments + comments
        counts = counts and "scoreGiven" in score
        share = score["scoreGiven"] / score["scoreMaximum"] if counts else None
        cell.grade = share and round(share * self.maximum, 5)
        self.scores.append(score)
        if mishap == "lose":
            raise ConnectionAbortedError
        return "" if self.family == "moodle" else {"resultUrl": self.url}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, address = self.server.platform, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        platform.requests.append(address.path)
        query = dict(parse_qsl(address.query))
        try:
            answer = Answer(
                200, platform.answer(self.command, address.path, query, self.headers, body)
            )
        except Answer as refusal:
            answer = refusal
        except ConnectionAbortedError:
            return
        self.send_response(answer.status)
        kind = "application/json" if answer.body.startswith(("{", "[")) else "text/html"
        for name, value in {"Content-Type": kind, **answer.headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(answer.body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def platform(family):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.platform = Platform(family, f"http://localhost:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.platform
        finally:
            server.platform.open.set()
            server.shutdown()
