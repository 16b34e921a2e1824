"""The two kinds of error that are not a student's doing."""


class UserError(Exception):
    """A wrong call or unusable input. The text names the cause and what to do next."""


class GraderFault(Exception):
    """A fault of ours or of the machine. The submission stays ungraded; it is never a zero."""
