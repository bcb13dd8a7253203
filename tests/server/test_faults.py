"""A few of the faults, with few clients and little patience."""

import sys

import pytest

from tests.support.installation import POSTGRESQL
from tests.tools.faults import faults
from tests.tools.faults.deployment import deployed

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it limits others' file sizes")
TWO_LONG_TASKS = """
from django_q.tasks import async_task
for _ in range(2):
    async_task("time.sleep", 7)
"""


@pytest.mark.slow
@needs_linux
@pytest.mark.database
def test_nothing_acknowledged_is_lost_and_a_hung_worker_is_replaced_but_not_a_busy_one(tmp_path):
    shape = [["--web-only"], ["--worker-only"]]
    with deployed(tmp_path, POSTGRESQL, shape, SELFIMPROVE_HUNG_SECONDS="5") as deployment:
        web, worker = deployment.serves
        assert (web.children("worker"), worker.children("web")) == ([], [])
        deployment.start_clients(2)
        deployment.wait_until_it_works()
        deployment.first.run("manage", "shell", "-c", TWO_LONG_TASKS)
        if not POSTGRESQL:
            faults.fill_the_disk(deployment, seconds=0.5)
        faults.kill_the_web_process(deployment)
        deployment.wait_until_it_works()  # its review waits for the long tasks
        assert "hangs" not in worker.log.read_text()
        faults.kill_the_workers_idle_pool(deployment)
        deployment.wait_until_it_works()
        account = deployment.settle()
    assert account.is_sound, account
    assert account.spooled > 0
    assert "queue hangs" in worker.log.read_text()
