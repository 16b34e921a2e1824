"""Tells the files that are plainly secrets from the student's work."""

import posixpath
import re
from collections.abc import Collection

from grader.results import Files
from grader.support.text import fold

MAX_SEARCHED = 5_000_000

_WORK = (".py", ".ipynb", ".md", ".pdf", ".docx", ".odt", ".tex", ".html")
"""Never left out, whatever their names and whatever they quote."""
_FOLDERS = frozenset({".ssh", ".aws", ".gnupg", ".kaggle", ".kube"})
_SETTINGS = r"(?:\.(?:txt|json|toml|ya?ml|ini|cfg))?"
_CREDENTIALS = re.compile(
    r"\.env(?:\.(?!example|sample|template|dist).*)?|.*\.env|\.envrc"
    r"|[._]netrc|\.(?:pypirc|npmrc|pgpass|git-credentials|htpasswd)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_]\w+)?|.*\.(?:ppk|p12|pfx|kdbx?|jks|keystore)"
    r"|(?:kaggle|client_secret.*|service[-_]account.*)\.json"
    r"|\.?(?:credentials|secrets?|(?:(?:access|api|auth|github|hf|kaggle|wandb)[-_ ])?token"
    rf"|(?:\w+[-_ ])?api[-_ ]?keys?|cles?[-_ ]api){_SETTINGS}"
)
_PASSWORDS = re.compile(
    r"(?:(?:my|mes|mon|chrome)[-_ ])?(?:passwords?|mots?[-_ ]?de[-_ ]?passes?)"
    rf"(?:{_SETTINGS}|\.csv|\.xlsx|\.rtf)"
)
_PRIVATE_KEY = rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
_KEY_FILE = re.compile(
    rb"\s*%b(?:(?!-----).)*+-----END [A-Z ]+-----\s*(?:\Z|-----BEGIN)" % _PRIVATE_KEY, re.S
)
_KEY_IN_TEXT = re.compile(
    rb"%b(?:\s|\\n)+[\w+/]{40}"
    % _PRIVATE_KEY
    + rb"|\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{50,}|hf_[A-Za-z]{34}"
    rb"|sk-(?:proj-|ant-)[\w-]{40,}|sk-[A-Za-z0-9]{48}|AKIA[A-Z0-9]{16})\b"
)


def secret_files(work: Files, given: Collection[str] = ()) -> list[str]:
    """The files that hold keys or passwords and no work. `given` are the starter's names."""
    others = (name for name in work if name not in given and not name.lower().endswith(_WORK))
    return sorted(name for name in others if _is_secret(name, work))


def files_quoting_keys(work: Files) -> list[str]:
    """The files in whose text something has the very form of a key."""
    texts = (n for n, data in work.items() if len(data) < MAX_SEARCHED and b"\0" not in data[:1000])
    return sorted(name for name in texts if _KEY_IN_TEXT.search(work[name]))


def _is_secret(name: str, work: Files) -> bool:
    *folders, base = fold(name).split("/")
    if _PASSWORDS.fullmatch(base):
        # A list that the code reads is the lab's data.
        read = posixpath.basename(name).encode()
        return not any(read in data for n, data in work.items() if n.endswith((".py", ".ipynb")))
    if _CREDENTIALS.fullmatch(base) or _FOLDERS.intersection(folders):
        return True
    start = work[name][:20_000]
    is_account = base.endswith(".json") and b'"private_key"' in start and b"-----BEGIN" in start
    return is_account or bool(_KEY_FILE.match(start))
