import signal

from hypothesis import HealthCheck, settings

collect_ignore = ["support/dates"]  # an assignment, whose checks the judge runs

# A shell has its background jobs ignore Ctrl-C, and the commands that we start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
