"""Waiting on a condition, with patience enough for a loaded machine."""

from time import monotonic, sleep

PATIENCE_SECONDS = 120


def wait_until(condition, meanwhile=lambda: None):
    """Returns the condition's first true value."""
    deadline = monotonic() + PATIENCE_SECONDS
    while True:
        meanwhile()
        if value := condition():
            return value
        assert monotonic() < deadline, "It never happened."
        sleep(0.001)
