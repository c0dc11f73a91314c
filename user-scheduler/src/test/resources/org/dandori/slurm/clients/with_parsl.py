"""Parsl: workers on two nodes through srun, a failure, and the cancel of the block at the end."""

import subprocess
import time

import parsl
from parsl.app.errors import BashExitFailure
from parsl.executors import HighThroughputExecutor
from parsl.launchers import SrunLauncher
from parsl.providers import SlurmProvider


def meet() -> str:
    """Returns only once another node is here too."""
    import glob
    import os
    import time

    node = os.environ["SLURMD_NODENAME"]
    open(f"met-{node}", "w").close()
    while len(glob.glob("met-*")) < 2:
        time.sleep(0.1)
    return node


provider = SlurmProvider(nodes_per_block=2, launcher=SrunLauncher(), walltime="00:20:00", cmd_timeout=120)
executor = HighThroughputExecutor(provider=provider, address="127.0.0.1", max_workers_per_node=1, encrypted=False)
with parsl.load(parsl.Config(executors=[executor], strategy_period=2)):
    meetings = [parsl.python_app(meet)() for _ in range(2)]
    assert sorted(future.result() for future in meetings) == ["n1", "n2"]
    failure = parsl.bash_app(lambda: "exit 4")().exception()
    assert isinstance(failure, BashExitFailure) and failure.exitcode == 4
    (block,) = provider.resources
    assert provider.status([block])[0].state.name == "RUNNING"

while (state := subprocess.check_output(["sacct", "-nXP", "-o", "State", "-j", block], text=True)) == "RUNNING\n":
    time.sleep(0.5)
assert state.startswith("CANCELLED"), state
