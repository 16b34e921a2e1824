"""Reaching a Dask scheduler: only over TLS, unless it is on this machine."""

import logging
import os
from typing import Any
from urllib.parse import urlsplit

import dask
from distributed import Client, Security

from grader.errors import UserError
from grader.support.hosts import is_loopback

DEFAULT_PORT = 8786
CONNECT_SECONDS = 10
TLS_FILES = {
    "tls_ca_file": "DASK_DISTRIBUTED__COMM__TLS__CA_FILE",
    "tls_client_cert": "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT",
}


class Scheduler:
    def __init__(self, address: str) -> None:
        address = address.strip()
        try:
            parts = urlsplit(address if "://" in address else f"//{address}")
            host, port = parts.hostname, parts.port or DEFAULT_PORT
            if not host or parts.scheme not in ("", "tcp", "tls"):
                raise ValueError
        except ValueError:
            raise UserError(
                f"--cluster '{address}' is not a scheduler's address: write tls://HOST:PORT."
            ) from None
        security: Any = Security()  # type: ignore[no-untyped-call]
        self._security = security
        scheme = parts.scheme or ("tls" if security.tls_ca_file else "tcp")
        self.address = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
        if scheme == "tls":
            self._check_certificates()
        elif not is_loopback(host):
            raise UserError(
                "Without TLS, anyone on the network could read the hidden tests and forge grades: "
                f"start the cluster with certificates, and give tls://{parts.netloc}."
            )
        # Hand-ins are large by nature, and we say ourselves what became of a worker.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"})
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)

    def client(self) -> Any:
        """To be awaited. Raises OSError if the scheduler does not answer."""
        return Client(  # type: ignore[no-untyped-call]
            self.address,
            asynchronous=True,
            set_as_default=False,
            security=self._security,
            timeout=CONNECT_SECONDS,
        )

    def unreachable(self, error: BaseException) -> UserError:
        cause = str(error.__cause__ or error) or type(error).__name__
        also = ", and that one authority signed its certificate and ours"
        return UserError(
            f"No Dask scheduler answers at {self.address} ({cause}): check that it runs there"
            f"{also if self.address.startswith('tls') else ', without TLS'}."
        )

    def _check_certificates(self) -> None:
        for field, variable in TLS_FILES.items():
            path = getattr(self._security, field)
            if not path or not os.access(path, os.R_OK):
                cause = f"{path} cannot be read" if path else "it is not set"
                raise UserError(f"tls:// needs a certificate's path in {variable}: {cause}.")
        try:
            self._security.get_connection_args("client")
        except OSError as error:
            raise UserError(
                f"The TLS certificates cannot be loaded ({error}): they must be in PEM, with the "
                "key in DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
            ) from None
