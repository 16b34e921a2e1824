import json
import os
import zipfile

import pytest

from grader.selfcheck.secret_files import files_quoting_keys, secret_files
from tests.support.kits import RIGHT, RIGHT_DATES, check
from tests.support.packaging import write_folder, zipped

KEY = b"-----BEGIN RSA PRIVATE KEY-----\n" + b"A" * 64 + b"\n-----END RSA PRIVATE KEY-----\n"
SECRETS = {
    **dict.fromkeys([".env", "a/.env.local", "id_rsa", "kaggle.json", ".ssh/config"], b"made up"),
    **dict.fromkeys(["Mots de passe.txt", "passwords.csv", "openai_api_key.txt"], b"made up"),
    "server.pem": KEY,
}
WORK = {
    **dict.fromkeys([".env.example", "secrets.py", "passwords.md", "tokens.txt"], b"mine"),
    **dict.fromkeys(["slides.key", "mdp.txt", "data/passwords.txt"], b"mine"),
    "report.txt": b"My key is in kaggle.json. One starts with -----BEGIN RSA PRIVATE KEY-----.",
    "notes.txt": KEY + b"This is the key that we made.",
    "load.py": b"open('data/passwords.txt')",
}


def packed(kit):
    with zipfile.ZipFile(next(kit.glob("*-hand-in.zip"))) as archive:
        return archive.namelist()


def test_secrets_are_told_from_work():
    assert secret_files(SECRETS | WORK) == sorted(SECRETS)
    assert files_quoting_keys(WORK) == ["notes.txt"]
    assert secret_files({"secret.txt": b"to decipher"}, given=["secret.txt"]) == []


def test_secrets_are_left_out_and_named(small_kit):
    write_folder(small_kit, SECRETS | WORK | {"dates.py": RIGHT_DATES.encode()})
    _, said = check(small_kit, "--pack")
    assert sorted(packed(small_kit)) == sorted([*WORK, "dates.py"])
    assert f"look like passwords or keys: {', '.join(sorted(SECRETS))}." in said
    assert "An access key seems to be written in: notes.txt." in said


def test_an_archive_with_a_secret_is_not_packed(small_kit):
    write_folder(small_kit, {"old.zip": zipped({".env": b"made up", "a.py": b"a = 1"})})
    status, said = check(small_kit, "--pack")
    assert (status, list(small_kit.glob("*-hand-in.zip"))) == (2, [])
    assert "old/.env" in said


def test_the_starter_alone_is_not_packed(kit):
    def is_refused():
        status, said = check(kit, "--pack")
        return status == 2 and "only the starter" in said and not list(kit.glob("*.zip"))

    assert is_refused()
    notebook = json.loads((kit / "mlp.ipynb").read_bytes())
    notebook["cells"][-1]["source"] = "import check\ncheck.notebook(pack=True)"
    resaved = (kit / "couche.py").read_bytes().replace(b"\n", b"\r\n")
    files = {"mlp.ipynb": json.dumps(notebook).encode(), "couche.py": resaved, ".env": b"made up"}
    write_folder(kit, files)
    assert is_refused()
    write_folder(kit, {"REPORT.md": RIGHT["REPORT.md"]})
    assert not is_refused()


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_pictures_behind_a_link_are_named_with_the_link(kit, tmp_path):
    write_folder(tmp_path / "images", {"xor.png": RIGHT["figures/learning_curves.png"]})
    write_folder(kit, {"REPORT.md": b"We solved XOR.\n\n![XOR](figures/xor.png)"})
    (kit / "figures").symlink_to(tmp_path / "images")
    summary, _, packing = check(kit, "--pack")[1].partition("The zip will hold")
    assert "lead outside the folder: figures." in packing
    for text in (summary, packing, (kit / "self-check.html").read_text("utf-8")):
        assert "not in the hand-in, so it cannot count: figures/xor.png." in text
