"""Runs one workflow under Work Queue and prints its seconds. Needs CCTools' Python: on_workqueue.py FILE SCALE FOLDER

Work Queue knows no dependencies, so this submits each task when its parents have ended, as Makeflow would.
"""

import os
import sys
import time
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import recording
from domain import daemon
from ndcctools import work_queue


def run(queue: work_queue.WorkQueue, tasks: list[recording.Task]) -> None:
    by_id = {task.id: task for task in tasks}
    graph = TopologicalSorter({task.id: task.parents for task in tasks})
    graph.prepare()
    while graph.is_active():
        for id in graph.get_ready():
            entry = work_queue.Task(by_id[id].command("NODE"))
            entry.specify_tag(id)
            entry.specify_cores(1)
            entry.specify_priority(by_id[id].priority)
            queue.submit(entry)
        if ended := queue.wait(5):
            if ended.result != work_queue.WORK_QUEUE_RESULT_SUCCESS or ended.return_status != 0:
                raise SystemExit(f"{ended.tag} failed: {ended.result_str}")
            graph.done(ended.tag)


def seconds(tasks: list[recording.Task], folder: Path) -> float:
    queue = work_queue.WorkQueue(port=0)
    # Of the free workers, take the one whose tasks have been quickest.
    queue.specify_algorithm(work_queue.WORK_QUEUE_SCHEDULE_TIME)
    with ExitStack() as workers:
        for node in recording.SPEEDS:
            (folder / node).mkdir()
            command = [Path(sys.executable).with_name("work_queue_worker"), "--cores=1", "--memory=1000", "--disk=1000"]
            command += ["--single-shot", "--workdir", folder / node, "127.0.0.1", queue.port]
            workers.enter_context(daemon(command, folder / f"{node}.log", env=os.environ | {"NODE": node}))
        # Equal tasks, until every worker has shown its speed.
        for _ in range(2):
            run(queue, [recording.Task(node, "", 1, [], 1) for node in recording.SPEEDS])
        if queue.stats.workers_connected != len(recording.SPEEDS):
            raise SystemExit("not all of Work Queue's workers connected")
        began = time.monotonic()
        run(queue, tasks)
        return time.monotonic() - began


if __name__ == "__main__":
    os.environ["CATALOG_HOST"] = "127.0.0.1"  # The default is a public server.
    print(seconds(recording.read(Path(sys.argv[1]), float(sys.argv[2])), Path(sys.argv[3])))
