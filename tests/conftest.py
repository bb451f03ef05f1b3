"""Settings that must be in place before numpy or Qt is loaded. Child processes inherit them."""

import os

from linviz.cli import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), QT_QPA_PLATFORM="offscreen")


def pytest_addoption(parser):
    parser.addoption("--walk", type=int, default=60, metavar="N", help="actions in the random walk of the window")
    parser.addoption("--walk-seed", type=int, default=0, metavar="N", help="the random walk's seed")
