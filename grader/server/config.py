"""How a server is set up. Secrets come from the environment, which no process list shows."""

import os
from urllib.parse import urlsplit

from msgspec import Struct
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from grader.errors import UserError
from grader.intake.limits import MAX_FILES, MAX_SIZE, MB
from grader.messages import msg
from grader.support.http import is_secure

SHORTEST_PASSWORD = 10


class Config(Struct, frozen=True):
    url: str
    """Where browsers reach the server, with no slash at the end."""
    url_is_stated: bool
    hook: Webhook | None
    """Signs and verifies. Without it the hook is off."""
    result_url: str
    password: str
    max_upload: int
    """Bytes in the files of one upload."""
    max_files: int
    posts_per_minute: int
    """From one address, which may be an LMS's or a whole campus's."""

    @property
    def https(self) -> bool:
        return self.url.startswith("https:")


def read_config(own_url: str) -> Config:
    """Takes the secrets out of the environment, so that no child process inherits them."""
    hook = _hook(os.environ.pop("GRADER_HOOK_SECRET", "").strip())
    password = os.environ.pop("GRADER_STAFF_PASSWORD", "").strip()
    public, result_url = _address("GRADER_PUBLIC_URL").rstrip("/"), _address("GRADER_RESULT_URL")
    os.environ.pop("GRADER_RESULT_URL", None)
    if any(urlsplit(public)[2:]):
        raise UserError(msg("serve.url-has-path"))
    if result_url and not is_secure(result_url, with_login=True):
        raise UserError(msg("serve.needs-https"))
    if result_url and not hook:
        raise UserError(msg("serve.needs-secret"))
    if 0 < len(password) < SHORTEST_PASSWORD:
        raise UserError(msg("serve.weak-password", shortest_password=SHORTEST_PASSWORD))
    return Config(
        url=public or own_url,
        url_is_stated=bool(public),
        hook=hook,
        result_url=result_url,
        password=password,
        max_upload=_number("GRADER_MAX_UPLOAD_MB", 50, MAX_SIZE // MB) * MB,
        max_files=_number("GRADER_MAX_FILES", 1000, MAX_FILES),
        posts_per_minute=_number("GRADER_POSTS_PER_MINUTE", 3000, 1_000_000),
    )


def desk_config(own_url: str) -> Config:
    """For a desk on this machine, which takes no hand-ins and sends nothing."""
    return Config(own_url, False, None, "", "", 50 * MB, 1000, 3000)


def _hook(secret: str) -> Webhook | None:
    try:
        return Webhook(secret) if secret else None
    except (ValueError, EmptyWebhookSecretError):
        raise UserError(msg("serve.bad-secret")) from None


def _address(name: str) -> str:
    url = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if url and not usable:
        raise UserError(msg("serve.not-an-address", name=name))
    return parts.geturl()


def _number(name: str, default: int, most: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise UserError(msg("serve.not-a-number", name=name, text=text, most=most))
    return int(text)
