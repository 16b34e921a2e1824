"""What the sandbox itself costs: its start, one session, and one round trip.

python -m benchmarks.sandbox [BACKEND...]
"""

import sys

import numpy as np

from benchmarks.measuring import milliseconds
from grader.assignment import load_assignment
from grader.loading import payload_of
from grader.sandbox import BACKENDS, Backend, Sandbox, prepare

PAYLOAD = payload_of("def double(x):\n    return 2 * x\n")


def measure(backend: Backend) -> tuple[float, ...]:
    assignment = load_assignment("mlp")
    environment = prepare(backend, assignment.settings.sandbox, assignment.folder)
    x = np.ones((4, 5))

    def one_session() -> None:
        with sandbox.session(PAYLOAD, {}, 0) as session:
            session.student.double(x)

    with Sandbox(environment) as sandbox:
        start = milliseconds(one_session, 1)
        back_to_back = milliseconds(one_session, 100)
        with sandbox.session(PAYLOAD, {}, 0) as session:
            round_trip = milliseconds(lambda: session.student.double(x), 3000)
    return start, back_to_back, round_trip


if __name__ == "__main__":
    print(f"{'median, in ms':14}{'start':>12}{'session':>12}{'round trip':>12}")
    for name in BACKENDS:
        if name in (sys.argv[1:] or BACKENDS):
            print(f"{name:14}" + "".join(f"{value:12.3f}" for value in measure(name)))
