import io
import json
import os
import platform
import socket
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import docker
import numpy as np
import pytest
from msgspec.structs import replace

from grader.errors import UserError
from grader.sandbox import StudentError, docker_image, layers, preparation, prepare
from tests.support.needs import require
from tests.support.sandboxes import SMALL, open_sandbox, run


@pytest.fixture
def folder(tmp_path):
    for name in ("course/data/sets/points.csv", "course/hidden/test_a.py", "elsewhere/big.bin"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(Path(name).stem)
        (tmp_path / name).chmod(0o600)
    return tmp_path / "course"


def test_the_sandbox_has_the_judges_python_and_numpy(sandbox):
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    assert sandbox.environment.versions == versions
    assert run(sandbox, "return sys.version.split()[0], np.__version__") == (*versions.values(),)


def test_the_standard_librarys_compiled_modules_are_there(isolated):
    assert (
        run(isolated, "import bz2, decimal, lzma, sqlite3, ssl, zlib; return zlib.crc32(b'')") == 0
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["docker", "bubblewrap", "none"])
def test_data_files_and_variables_are_there_and_no_student_changes_them(kind, folder):
    settings = replace(SMALL, data=("data", "../elsewhere/big.bin"), env={"COURSE": "A"})
    look = "return open('data/sets/points.csv').read(), open('big.bin').read(), os.getenv('COURSE')"
    with open_sandbox(kind, settings, folder) as sandbox:
        with suppress(StudentError):
            run(sandbox, "open('big.bin', 'w').write('changed')")
        assert run(sandbox, look, files={"big.bin": b"mine"}) == ("points", "big", "A")


@pytest.mark.parametrize(
    ("entry", "says"),
    [("absent", "There is no"), ("~no-such-user/x", "There is no"), (".", "let students read")],
)
def test_missing_or_secret_data_is_refused(folder, entry, says):
    with pytest.raises(UserError, match=says):
        prepare("none", replace(SMALL, data=(entry,)), folder)


def test_the_id_follows_the_data(folder):
    settings = replace(SMALL, data=("data",))
    before = prepare("none", settings, folder).id
    assert prepare("none", settings, folder).id == before
    (folder / "data/sets/points.csv").write_text("other")
    assert prepare("none", settings, folder).id != before


def test_a_change_to_the_guest_changes_the_id_and_not_the_image(warm, monkeypatch):
    before = warm("docker").environment
    monkeypatch.setattr(preparation, "guest_sources", lambda: before.sources | {"more": ""})
    after = prepare("docker", SMALL, Path())
    assert after.id != before.id
    assert after.image == before.image


@pytest.fixture
def broken_helpers(tmp_path, monkeypatch):
    """A Docker configuration of the test's own: one helper is missing, and one has expired."""

    def install():
        helper = tmp_path / "docker-credential-expired"
        helper.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\necho token expired\nexit 1\n")
        helper.chmod(0o755)
        config = {"credsStore": "no-such-helper", "credHelpers": {"registry.invalid": "expired"}}
        (tmp_path / "config.json").write_text(json.dumps(config))
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        return tmp_path / "asked"

    return install


@pytest.mark.parametrize("name", ["python:3-slim", "registry.invalid/python:3"])
@pytest.mark.parametrize("public", [True, False])
def test_a_pull_needs_no_credential_helper_unless_the_image_is_private(
    broken_helpers, monkeypatch, name, public
):
    """No request leaves the test: the engine's answers are made up here."""
    asked, pulled = broken_helpers(), []
    client = docker.DockerClient(base_url=f"unix://{asked.parent}/no-engine", version="1.43")

    def post(*_, **__):
        if not public:
            raise docker.errors.APIError("403", explanation="access denied")
        pulled.append(name)

    def get(_, wanted):
        if not pulled:
            raise docker.errors.ImageNotFound(wanted)
        return SimpleNamespace(id="sha256:1")

    monkeypatch.setattr(client.api, "_post", post)
    monkeypatch.setattr(client.api, "_raise_for_status", lambda _: None)
    monkeypatch.setattr(client.api, "_stream_helper", lambda *_, **__: [])
    monkeypatch.setattr(type(client.images), "get", get)
    if public:
        assert docker_image._base(client, name) == "sha256:1" and not asked.exists()
    else:
        with pytest.raises(UserError, match=r"access denied.*credential helper.*docker pull"):
            docker_image._base(client, name)


@pytest.mark.slow
def test_an_image_is_built_on_a_named_one_whatever_the_credential_helpers(
    warm, broken_helpers, monkeypatch, request
):
    """The base is our own image, made to look like an ordinary one: no registry is needed."""
    from grader.sandbox.docker_engine import engine

    ours = warm("docker").environment
    name = f"mlp-grader-test-base:{ours.image.name.partition(':')[2]}"
    variables = "PATH=/opt/python/bin LD_LIBRARY_PATH=/opt/python/lib"
    lines = f"FROM {ours.image.name}\nENV BASE=named {variables}"
    with engine() as client:
        client.images.build(fileobj=io.BytesIO(lines.encode()), tag=name, rm=True)
    asked = broken_helpers()
    settings = replace(SMALL, base_image=name, runtime="runc")
    tag = f"test-{uuid.uuid4().hex}"  # or an earlier run's image would be found
    monkeypatch.setattr(docker_image, "fingerprint", lambda *_: tag)

    @request.addfinalizer
    def remove():
        with engine() as client:
            client.images.remove(f"{docker_image.REPOSITORY}:{tag}", force=True)

    with open_sandbox("docker", settings) as sandbox:
        assert run(sandbox, "return os.getenv('BASE'), np.__version__") == ("named", np.__version__)
        assert run(sandbox, "return os.path.exists(np.__cached__)")
    assert not asked.exists()


def test_a_base_is_asked_for_its_python_whatever_the_engine_does_with_logs(warm, monkeypatch):
    from grader.sandbox.docker_engine import engine
    from grader.sandbox.docker_image import python_of

    ours = warm("docker").environment
    with engine() as client:
        create = client.api.create_container

        def as_with_another_default(*args, **options):
            options["host_config"].setdefault("LogConfig", {"Type": "local"})
            return create(*args, **options | {"environment": ours.variables})

        monkeypatch.setattr(client.api, "create_container", as_with_another_default)
        assert python_of(client, ours.image.name) == platform.python_version()


def test_a_layer_is_made_once_and_never_seen_half_made(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    made = []

    def make(draft):
        made.append(draft)
        time.sleep(0.1)
        (draft / f"file {len(made)}").touch()
        if len(made) == 1:
            raise OSError

    with pytest.raises(OSError):
        layers.cached("layer", make)
    with ThreadPoolExecutor(4) as pool:
        seen = pool.map(
            lambda _: [p.name for p in layers.cached("layer", make).iterdir()], range(4)
        )
    assert list(seen) == [["file 2"]] * 4


@pytest.mark.parametrize(
    ("backend", "change", "says"),
    [
        ("docker", {"runtime": "absent"}, "no runtime 'absent'"),
        ("docker", {"preload": ("absent",)}, "No module named 'absent'"),
        ("bubblewrap", {"preload": ("absent",)}, "No module named 'absent'"),
        ("bubblewrap", {"packages": ("numpy==1=1",)}, "could not be installed"),
        ("bubblewrap", {"runtime": "runsc"}, "need Docker"),
    ],
)
def test_a_wrong_setting_is_refused_in_one_line_before_anyone_is_graded(backend, change, says):
    require("docker" if backend == "docker" else "bwrap")
    with pytest.raises(UserError, match=says) as error:
        prepare(backend, replace(SMALL, **change), Path())
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("backend", "says"), [("docker", "start"), ("bubblewrap", "docker")])
def test_a_missing_engine_is_named_with_the_fix(backend, says, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=says):
        prepare(backend, SMALL, Path())


def test_a_wrong_address_of_the_engine_is_not_taken_for_a_missing_one(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "no-such-scheme://")
    with pytest.raises(UserError, match="check DOCKER_HOST"):
        prepare("docker", SMALL, Path())


def test_a_remote_engine_that_fails_is_told_with_the_cause(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UserError, match=r"check DOCKER_HOST.*refused"):
            prepare("docker", SMALL, Path())


def test_podman_is_refused_by_its_name():
    info = {"OSType": "linux", "Architecture": "amd64", "BuildahVersion": "1.28.2"}
    with pytest.raises(UserError, match="Podman"):
        docker_image.check(SimpleNamespace(info=lambda: info), SMALL)
