"""Reaching a Dask scheduler: only over TLS, unless it is on this machine."""

import logging
import os
from typing import Any
from urllib.parse import urlsplit

import dask
from distributed import Client, Security

from grader.errors import UserError
from grader.messages import msg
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
            raise UserError(msg("cluster.bad-address", address=address)) from None
        security: Any = Security()  # type: ignore[no-untyped-call]
        self._security = security
        scheme = parts.scheme or ("tls" if security.tls_ca_file else "tcp")
        self.address = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
        if scheme == "tls":
            self._check_certificates()
        elif not is_loopback(host):
            raise UserError(msg("cluster.needs-tls", netloc=parts.netloc))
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
        also = msg("cluster.same-authority")
        return UserError(
            msg(
                "cluster.no-scheduler",
                address=self.address,
                cause=cause,
                what=also if self.address.startswith("tls") else msg("cluster.without-tls"),
            )
        )

    def _check_certificates(self) -> None:
        for field, variable in TLS_FILES.items():
            path = getattr(self._security, field)
            if not path or not os.access(path, os.R_OK):
                cause = msg("cluster.unreadable", path=path) if path else msg("cluster.not-set")
                raise UserError(msg("cluster.needs-certificate", variable=variable, cause=cause))
        try:
            self._security.get_connection_args("client")
        except OSError as error:
            raise UserError(msg("cluster.bad-certificates", error=str(error))) from None
