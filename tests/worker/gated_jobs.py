"""Jobs for the worker that last as long as a test wants. Files carry the signals between the processes."""

import os
from time import sleep

from linviz.base.pacing import checkpoint
from linviz.jobs.job import analysis
from tests.waiting import PATIENCE_SECONDS, wait_until


@analysis
def gated(folder):
    """Runs until a file called `go` appears, and leaves a mark for each start and end."""
    with (folder / "started").open("a") as starts:
        starts.write("x")
    try:
        wait_until((folder / "go").exists, lambda: checkpoint(done=0.5))
    finally:
        (folder / "ended").touch()
    return os.getpid()


@analysis
def total(table):
    return float(table["x"].values.sum())


@analysis
def failing():
    return 1 / 0


@analysis
def fatal():
    os._exit(1)


@analysis
def stuck():
    """It has no checkpoint, at which it would notice that the window is gone."""
    print("stuck", flush=True)
    sleep(PATIENCE_SECONDS)
