import subprocess
import sys

import numpy as np
import pytest

from linviz.jobs.job import Job
from linviz.worker.client import Worker
from linviz.worker.messages import SPARE_COLUMN_BYTES, Packer, Unpacker
from tests.scenes import table_of
from tests.waiting import PATIENCE_SECONDS, wait_until
from tests.worker.gated_jobs import failing, fatal, gated, total

PARENT = """
import sys
from linviz.jobs.job import Job
from linviz.worker.client import Worker
from tests.worker.gated_jobs import stuck
Worker(lambda: None).want([Job(stuck, ())])
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def worker():
    shared = Worker(lambda: None)
    yield shared
    shared.stop()


def summing(*values):
    return Job(total, (table_of({"x": values}),))


def results(worker):
    return {job: finished.outcome.result for job, finished in wait_until(worker.collect)}


def start_gated(worker, folder):
    worker.want([job := Job(gated, (folder,))])
    wait_until((folder / "started").exists)
    return job


def test_the_newest_request_wins(worker):
    for value in range(50):
        worker.want([summing(value, 1)])
    assert results(worker) == {summing(49, 1): 50}


def test_work_that_is_no_longer_wanted_stops(worker, tmp_path):
    start_gated(worker, tmp_path)
    wait_until(lambda: worker.progress == 0.5, worker.collect)
    worker.want([])
    wait_until((tmp_path / "ended").exists)
    worker.want([summing(2)])
    assert results(worker) == {summing(2): 2}


def test_a_long_job_gives_way_to_an_urgent_one_without_starting_again(worker, tmp_path):
    long = start_gated(worker, tmp_path)
    worker.want([summing(3), long])
    assert results(worker) == {summing(3): 3}
    (tmp_path / "go").touch()
    assert results(worker) == {long: worker.process.pid}
    assert (tmp_path / "started").read_text() == "x"


def test_an_exception_comes_back_with_its_traceback(worker):
    worker.want([Job(failing, ())])
    ((_, finished),) = wait_until(worker.collect)
    assert "ZeroDivisionError" in finished.failure
    assert finished.outcome.refusal


def test_a_killed_worker_is_restarted_and_finishes_the_job(worker, tmp_path):
    job, first = start_gated(worker, tmp_path), worker.process
    first.kill()
    first.join()
    (tmp_path / "go").touch()
    assert results(worker) == {job: worker.process.pid}
    assert worker.process is not first


def test_a_job_that_keeps_killing_the_worker_is_given_up(worker):
    worker.want([Job(fatal, ()), summing(4)])
    ((_, finished),) = wait_until(worker.collect)
    assert "keeps stopping" in finished.outcome.refusal
    assert results(worker) == {summing(4): 4}


def test_the_worker_exits_when_its_parent_is_killed(pytestconfig):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], cwd=pytestconfig.rootpath, **pipes) as parent:
        assert parent.stdout.readline().strip() == b"stuck"
        parent.kill()
        # The worker shares its parent's output, which therefore ends only when both are gone.
        assert parent.communicate(timeout=PATIENCE_SECONDS / 2)[0] == b""


def test_a_column_crosses_once_and_again_only_after_it_was_forgotten():
    packer, unpacker = Packer(), Unpacker()

    def bytes_to_send(value):
        wanted = {0: Job(total, (table_of({"x": np.full(SPARE_COLUMN_BYTES // 12, value)}),))}
        message = packer.pack(wanted)
        assert unpacker.unpack(message) == wanted
        return len(message)

    assert [bytes_to_send(value) > 10_000 for value in (1.5, 1.5, 2.5, 1.5, 3.5, 2.5)] == [1, 0, 1, 0, 1, 1]
