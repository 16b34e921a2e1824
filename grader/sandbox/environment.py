"""What the coordinator works out once, and each worker needs in order to start its sandbox."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.settings.sandbox import SandboxSettings
from grader.support.bytecode import bytecode_of

Backend = Literal["docker", "bubblewrap", "none"]
BACKENDS: tuple[Backend, ...] = ("docker", "bubblewrap", "none")

VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
    # With one thread, sums come out the same everywhere and CPU time is not spent on spinning.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
MAX_FILES = 20_000
MACHINES = ("x86_64", "aarch64")
"""The processors for which the guest can filter system calls."""

# Places in the image
PYTHON, PACKAGES, DATA, FOLDER = "/opt/python", "/opt/packages", "/data", "/tmp/work"
IMAGE_VARIABLES = {
    "HOME": "/tmp",
    "USER": "student",
    "LANG": "C.UTF-8",
    "PYTHONPATH": PACKAGES,
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONNOUSERSITE": "1",
}
ASSEMBLED_VARIABLES = {
    "PATH": f"{PYTHON}/bin",
    "PYTHONHOME": PYTHON,
    "LD_LIBRARY_PATH": f"{PYTHON}/lib",
}

# The guest's sources come down the connection, so that no image depends on them.
BOOT = """
import importlib.machinery, importlib.util, json, marshal, os, sys
if sys.platform == "linux":
    os.set_blocking(0, True), os.set_blocking(1, True)
def read(size):
    data = b""
    while len(data) < size:
        data += os.read(0, size - len(data)) or sys.exit()
    return data
entry, sources, setup = json.loads(read(int(read(12))))
class Guest:
    def find_spec(self, name, path=None, target=None):
        if name in sources:
            return importlib.machinery.ModuleSpec(name, self, is_package="." not in name)
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        text, bytecode = sources[module.__name__]
        if bytecode.startswith(importlib.util.MAGIC_NUMBER.hex()):
            exec(marshal.loads(bytes.fromhex(bytecode)[4:]), vars(module))
        else:
            exec(compile(text, f"<{module.__name__}>", "exec"), vars(module))
sys.meta_path.insert(0, Guest())
importlib.import_module(entry).main(setup)
"""
PYTHON_ARGUMENTS = ("-P", "-c", BOOT)
GUEST = "grader_guest"


class Image(Struct, frozen=True):
    name: str
    """Changes with what it is made of. For Docker, its tag."""
    versions: dict[str, str]
    mounts: dict[str, str] = {}
    """For bubblewrap: the host's folder for each place."""
    own_python: bool = False
    """It comes from a base image, not from this machine's Python."""


class Environment(Struct, frozen=True):
    backend: Backend
    settings: SandboxSettings
    id: str
    """Changes with the image, the data files and the guest's sources."""
    image: Image
    sources: dict[str, str]
    """The guest's modules, by name."""
    data: dict[str, str]
    """Each data file's name in the student's folder → where the guest finds it."""
    is_eager: bool = False
    """Preload for the first session too. The back end `none` otherwise waits for a second."""

    @property
    def versions(self) -> dict[str, str]:
        return self.image.versions

    @property
    def variables(self) -> dict[str, str]:
        """All the environment variables of a sandbox. None comes from the host."""
        python = {} if self.image.own_python else ASSEMBLED_VARIABLES
        return VARIABLES | IMAGE_VARIABLES | python | self.settings.env

    @property
    def tmpfs(self) -> str:
        """The mount options of the scratch folder."""
        return f"size={self.settings.scratch_mb}m,nr_inodes={MAX_FILES},mode=1777"

    def greeting(self, entry: str, **setup: object) -> bytes:
        """The first bytes that `BOOT` reads."""
        limits = {name: getattr(self.settings, name) for name in self.settings.__struct_fields__}
        setup = limits | {"data": self.data, "tmpfs": self.tmpfs} | setup
        compiled = bytecode_of(tuple((name, text.encode()) for name, text in self.sources.items()))
        sources = {name: (text, compiled[name].hex()) for name, text in self.sources.items()}
        text = json.dumps([f"{GUEST}.{entry}", sources, setup]).encode()
        return b"%12d" % len(text) + text


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def guest_sources() -> dict[str, str]:
    return {
        f"{GUEST}.{file.stem}".removesuffix(".__init__"): file.read_text("utf-8")
        for file in sorted(Path(__file__).with_name("guest").glob("*.py"))
    }
