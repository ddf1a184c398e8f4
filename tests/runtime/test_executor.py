"""A Ray cluster of our own, on loopback."""

import pytest

from tests.runtime.loopback import loopback_only  # noqa: F401
from tests.support import run

pytest.importorskip("ray")

HEAD_WITHOUT_CPUS = """
import functools, pathlib
from ray.cluster_utils import Cluster
from cookref import CookrefError
from cookref.runtime import executor

def read(name):
    if not pathlib.Path(name).exists():
        raise CookrefError(f"{name} is missing.")
    return pathlib.Path(name).read_text()

node = {"node_ip_address": "127.0.0.1", "object_store_memory": 80_000_000}
cluster = Cluster(True, head_node_args={"num_cpus": 0, "include_dashboard": False, **node})
# As an autoscaler would, start a worker only once one is waited for.
executor.notify = lambda message: cluster.add_node(wait=False, num_cpus=1, **node)
jobs, results = [functools.partial(read, name) for name in ("a.txt", "b.txt")], []
try:
    params = executor.RunParams(executor="ray", address=cluster.address)
    for result in executor.run_all(jobs, params, False):
        results.append(result)
except CookrefError as error:
    results.append(str(error))
finally:
    cluster.shutdown()
print(results)
"""


def test_a_head_without_cpus_waits_for_a_worker_whose_faults_come_back_plain(tmp_path):
    (tmp_path / "a.txt").write_text("Stir.")
    output = run("python", "-c", HEAD_WITHOUT_CPUS, cwd=tmp_path)
    assert output.endswith("['Stir.', 'b.txt is missing.']\n")
