"""Tells code that kills its own process from a kill that comes from outside.

The host takes a death by SIGKILL or SIGTERM for the machine's doing, such as a lack of memory, and
gives no grade. Code that sends one to itself, as notebooks do to restart their kernel, exits with
a shell's status for that signal instead, which the host reads as a crash. Code that finds another
way to be killed stays ungraded and is listed, so it gains no point.
"""

import os
import signal
from collections.abc import Callable

KILL, TERMINATE = 9, 15


def exit_on_own_signals() -> None:
    pid = os.getpid()
    kill, raise_signal = os.kill, signal.raise_signal

    def exit_if_fatal(number: int) -> None:
        unhandled = number == TERMINATE and signal.getsignal(number) == signal.SIG_DFL
        if os.getpid() == pid and (number == KILL or unhandled):
            os._exit(128 + number)

    def watched(send: Callable[[int, int], None]) -> Callable[[int, int], None]:
        def sending(target: int, number: int, /) -> None:
            if target in (0, pid, -pid):  # this process leads its group
                exit_if_fatal(number)
            send(target, number)

        return sending

    def raising(number: int, /) -> None:
        exit_if_fatal(number)
        raise_signal(number)

    vars(os)["kill"], vars(signal)["raise_signal"] = watched(kill), raising
    if "killpg" in vars(os):
        vars(os)["killpg"] = watched(vars(os)["killpg"])
