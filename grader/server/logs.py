"""The server's log: one JSON object a line, on standard error."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

from grader.pipeline.processes import describe_fault

LOGGER = "grader.server"


def log(event: str, level: Literal["info", "warning", "error"] = "info", **fields: object) -> None:
    """Pass no secret, token or requested address: an address may hold a token."""
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.getLogger(LOGGER).log(number, event, extra={"fields": fields})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat("T", "milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["cause"] = describe_fault(record.exc_info[1])
        return json.dumps(line, default=str)


def log_to_stderr() -> None:
    """Of libraries, only warnings: their ordinary lines quote addresses whole."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger(LOGGER).setLevel(logging.INFO)
