"""Settings that must be in place before numpy or Qt is loaded. Child processes inherit them."""

import gc
import os

import pytest

from linviz.cli import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), QT_QPA_PLATFORM="offscreen")


@pytest.fixture(autouse=True, scope="session")
def own_data_folder(tmp_path_factory):
    """No test may touch the developer's preferences or autosaved work, on any system."""
    os.environ["LINVIZ_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, and searching it for garbage would take a third of the time to collect."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_addoption(parser):
    parser.addoption("--walk", type=int, default=60, metavar="N", help="actions in the random walk of the window")
    parser.addoption("--walk-seed", type=int, default=0, metavar="N", help="the random walk's seed")
