"""Hands files in through the upload hook, and waits for the result. Standard library only.

GRADER_HOOK_SECRET=whsec_… python send_upload.py http://127.0.0.1:8000 STUDENT FILE…
"""

import base64
import hmac
import json
import os
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def insist(request: Callable[[], Request]) -> Any:
    """The answer, once there is one. A refusal that waiting cannot mend ends the program."""
    while True:
        try:
            with urlopen(request(), timeout=60) as answer:
                return json.load(answer)
        except HTTPError as error:
            if error.code < 500 and error.code not in (408, 429):
                sys.exit(error.read().decode())
            wait, cause = int(error.headers.get("retry-after", 5)), error.read().decode()
        except OSError as error:
            wait, cause = 5, str(error)
        print(f"{cause}: trying again in {wait} s", file=sys.stderr)
        time.sleep(wait)


def send(server: str, body: bytes, secret: str) -> str:
    """Gives the status_url. Every try has the same id, so none can count twice."""
    key, upload_id = base64.b64decode(secret.removeprefix("whsec_") + "=="), str(uuid.uuid4())

    def signed() -> Request:
        now = str(int(time.time()))
        signature = hmac.digest(key, f"{upload_id}.{now}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": upload_id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        return Request(f"{server}/hooks/upload", body, headers)

    return str(insist(signed)["status_url"])


def main(server: str, student: str, *paths: str) -> None:
    files = [
        {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}
        for path in map(Path, paths)
    ]
    body = json.dumps({"student": student, "files": files}).encode()
    status_url = send(server.rstrip("/"), body, os.environ["GRADER_HOOK_SECRET"])
    while (status := insist(lambda: Request(status_url)))["state"] != "graded":
        time.sleep(0.5)
    print(json.dumps(status, indent=2))


if __name__ == "__main__":
    if len(sys.argv) < 4 or "GRADER_HOOK_SECRET" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
