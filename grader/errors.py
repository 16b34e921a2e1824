"""The two kinds of error that are not a student's doing."""


class UserError(Exception):
    """A wrong call or unusable input. The text names the cause and what to do next."""


class GraderFault(Exception):
    """A fault of ours or of the machine. The submission stays ungraded; it is never a zero."""


def fault_if_killed(what: str, status: int) -> None:
    """A bad file can crash the program that reads it, but SIGKILL and SIGTERM come from outside."""
    if status in (-9, -15):
        raise GraderFault(f"{what} was killed: the machine may be short of memory.")
