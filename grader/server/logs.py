"""The server's log: one JSON object a line, on standard error.

Each has `time`, `level` and `event`. Monitoring may rest on these events and their fields:

- `request`: `method`, `route` (the pattern), `status`, `ms`, `address`. Polling that succeeds is
  left out.
- `upload.stored`, `attempt.graded`, `attempt.failed`: `attempt`, and any `cause`.
- `result.delivered`, `result.undelivered`: `destination`, `letter` (its `webhook-id`), `tries`,
  `cause`.
- `LOOP.stalled` with its `cause`, `LOOP.resumed`, and `LOOP.cut-short` when the server closed in
  the middle of a step. The loops are `grading`, `folder`, `outbox` and `course`.
- `staff.…`, for a sign-in or a decision: the `name` of who it was.
"""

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
