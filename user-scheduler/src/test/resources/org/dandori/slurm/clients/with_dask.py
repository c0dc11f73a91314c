"""dask-jobqueue: results from two workers, a failure, and a worker that is cancelled while it waits."""

import os
import subprocess
import time

from dask_jobqueue import SLURMCluster
from distributed import Client


def states() -> list[str]:
    return sorted(
        subprocess.check_output(["squeue", "-h", "-t", "all", "-n", "dask-worker", "-o", "%t"], text=True).split()
    )


LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
with (
    SLURMCluster(
        cores=1,
        memory="600MB",
        queue="their-queue",
        account="their-account",
        nanny=False,
        log_directory="logs",
        scheduler_options=LOCAL,
        worker_extra_args=["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"],
    ) as cluster,
    Client(cluster) as client,
):
    cluster.scale(jobs=2)
    client.wait_for_workers(2)
    ids = {job.job_id for job in cluster.workers.values()}
    assert set(client.run(os.getenv, "SLURM_JOB_ID").values()) == ids
    assert client.submit(sum, client.map(abs, range(-10, 0))).result() == 55
    assert isinstance(client.submit(int, "no number").exception(), ValueError)

    cluster.new_spec["options"]["job_extra_directives"] = ["--hold"]
    cluster.scale(jobs=3)
    while sum(bool(job.job_id) for job in list(cluster.workers.values())) < 3:
        time.sleep(0.1)
    assert states() == ["PD", "R", "R"]

while {"PD", "R", "CG"} & set(last := states()):
    time.sleep(0.5)
assert len(last) == 3 and "CA" in last, last
