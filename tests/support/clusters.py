"""A real Dask scheduler and workers, as processes that listen on 127.0.0.1 alone."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import psutil

from tests.support.commands import wait_until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class DaskCluster:
    def __init__(self, folder, *options):
        """The options are for the scheduler and every worker."""
        self.folder, self.options, self.processes = folder, options, []

    def __enter__(self):
        self.scheduler = None
        try:
            self.start_scheduler()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)

    def start_scheduler(self, port=0):
        file = self.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        self.scheduler = self._start("scheduler", "--port", port, "--scheduler-file", file)

        def address():
            assert self.scheduler.poll() is None, self.scheduler.log.read_text("utf-8")
            with suppress(OSError, ValueError):
                return json.loads(file.read_bytes())["address"]

        self.address = wait_until(address)

    def add_worker(self, *options, first="", nanny=False):
        """`first` is Python for it to run. Follow with `wait_for`."""
        options += ("--nthreads", 1, "--local-directory", self.folder / "scratch")
        options += ("--nanny" if nanny else "--no-nanny", *(("--preload", first) if first else ()))
        return self._start("worker", self.address, *options)

    def wait_for(self, *workers):
        for worker in workers:
            wait_until(lambda log=worker.log: "Registered to" in log.read_text("utf-8"))

    def kill(self, process):
        """As a power cut would: with all that it started."""
        if process.poll() is None:
            for member in family_of(process):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()

    def _start(self, kind, *words):
        log = self.folder / f"{kind}-{len(self.processes)}.log"
        module = f"distributed.cli.dask_{kind}"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, (*words, *LOOPBACK, *self.options))],
                stdout=file,
                stderr=file,
                cwd=self.folder,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
            )
        process.log = log
        self.processes.append(process)
        return process


def family_of(process):
    head = psutil.Process(process.pid)
    return [head, *head.children(recursive=True)]


def write_certificate(path):
    """One that signs itself, with its key in the same file."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=cluster")
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return path
