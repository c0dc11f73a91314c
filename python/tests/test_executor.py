"""The executor on the domain that `dandori` finds, which must be this machine alone, with two CPUs or more."""

from __future__ import annotations

import asyncio
import concurrent.futures
import dataclasses
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

from support import InAFolder, WithOneExecutor, hold, jobs_not_ended, start_script, until

import dandori


class CallsTest(WithOneExecutor):
    def test_runs_functions_lambdas_and_closures_elsewhere(self) -> None:
        offset = [40]
        closure = self.executor.submit(lambda *a, **b: (offset[0] + a[0] + b["b"], os.getpid()), 1, b=1)
        offset[0] = 0
        named = self.executor.submit(dict, fn=1, self=2)
        self.assertIsInstance(self.executor, concurrent.futures.Executor)
        self.assertEqual(closure.result()[0], 42)
        self.assertNotEqual(closure.result()[1], os.getpid())
        self.assertEqual(named.result(), {"fn": 1, "self": 2})
        self.assertRegex(closure.task or "", r"^\d+/\d+$")

    def test_a_class_that_travels_by_value_comes_back_as_itself(self) -> None:
        @dataclasses.dataclass
        class Point:
            x: int

            def moved(self) -> Point:
                return Point(self.x + 1)

        method = Point.moved
        self.assertEqual(self.executor.submit(Point.moved, Point(1)).result(), Point(2))
        self.assertIs(Point.moved, method)

    def test_large_values_travel_both_ways(self) -> None:
        data = os.urandom(3 << 20)
        there, buffer = self.executor.submit(
            lambda one, other: (one[::-1], bytes(other)), data, pickle.PickleBuffer(data)
        ).result()
        self.assertTrue(there == data[::-1] and buffer == data)

    def test_map_keeps_order_and_yields_a_chunk_up_to_its_exception(self) -> None:
        self.assertEqual(list(self.executor.map(pow, range(7), [2] * 9, chunksize=4)), [n * n for n in range(7)])
        self.assertEqual(list(self.executor.map(abs, [])), [])
        seen: list[float] = []
        with self.assertRaises(ZeroDivisionError):
            for value in self.executor.map(lambda n: 6 / n, [3, 2, 0, 1], chunksize=4):
                seen.append(value)
        self.assertEqual(seen, [2, 3])

    def test_map_reads_an_endless_input_as_far_as_its_buffer(self) -> None:
        numbers = iter(range(10**9))
        results = self.executor.map(str, numbers, buffersize=1)
        self.assertEqual([next(results), next(results)], ["0", "1"])
        self.assertEqual(next(numbers), 3)

    def test_a_mapped_file_can_be_read_and_a_write_to_it_is_refused(self) -> None:
        numpy = importlib.import_module("numpy")
        for size in (4, 100_000):
            mapped = numpy.memmap(f"{size}.bin", dtype="f8", shape=size, mode="w+")
            mapped[1] = 7
            self.assertEqual(self.executor.submit(lambda array: array[1], mapped).result(), 7)
            written = self.executor.submit(lambda array: array.fill(8), mapped[1:])
            self.assertRaisesRegex(ValueError, "read-only", written.result)

    def test_thousands_of_small_calls_share_few_processes_and_each_runs_once(self) -> None:
        def note(number: int) -> tuple[int, str]:
            with open("calls", "a") as file:
                file.write(f"{number}\n")
            if number == 1500:
                os.kill(os.getpid(), signal.SIGKILL)
            return number, os.environ["DANDORI_TASK"]

        futures = [self.executor.submit(note, number) for number in range(3000)]
        with self.assertRaisesRegex(dandori.TaskFailed, "signal 9"):
            futures.pop(1500).result()
        numbers, tasks = zip(*(future.result() for future in futures))
        self.assertEqual(numbers, (*range(1500), *range(1501, 3000)))
        self.assertLess(len(set(tasks)), 500)
        self.assertEqual(sorted(map(int, Path("calls").read_text().split())), list(range(3000)))

    def test_an_exception_keeps_its_type_its_fields_and_its_traceback(self) -> None:
        class Unfit(Exception):
            def __init__(self, sample: str, score: int) -> None:
                super().__init__(f"{sample} scored {score}")
                self.score = score

        def judge() -> None:
            raise Unfit("liver", 3)

        def locked() -> None:
            raise ValueError("held", threading.Lock())

        futures = [self.executor.submit(each) for each in (judge, locked, threading.Lock, sys.exit)]
        error = futures[0].exception()
        assert isinstance(error, Unfit)
        self.assertEqual((str(error), error.score), ("liver scored 3", 3))
        self.assertIsInstance(error.__cause__, dandori.RemoteTraceback)
        self.assertIn('in judge\n    raise Unfit("liver", 3)', str(error.__cause__))
        with self.assertRaisesRegex(dandori.RemoteError, "ValueError: .'held'"):
            futures[1].result()
        self.assertIsInstance(futures[2].exception(), pickle.PicklingError)
        self.assertIsInstance(futures[3].exception(), SystemExit)
        self.assertIsInstance(self.executor.submit(id, threading.Lock()).exception(), TypeError)

    def test_a_process_that_ends_without_a_result_fails_only_its_call(self) -> None:
        killed = self.executor.submit(lambda: os.kill(os.getpid(), signal.SIGKILL))
        gone = self.executor.submit(os._exit, 0)
        late = self.executor.options(timeout=1).submit(time.sleep, 1000)
        self.assertEqual(self.executor.submit(abs, -1).result(), 1)
        for future, text in ((killed, "SIGKILL"), (gone, "ended before the call returned"), (late, "time")):
            with self.assertRaisesRegex(dandori.TaskFailed, text):
                future.result()

    def test_each_call_has_its_own_options_and_a_bad_one_costs_no_other(self) -> None:
        def given(*_: object) -> tuple[str, str | None]:
            return os.environ["DANDORI_CPUS"], os.environ.get("COLOUR")

        def second_time() -> str:
            assert os.environ["DANDORI_ATTEMPT"] == "2"
            return "done"

        wide = self.executor.options(cpus=2, env={"COLOUR": "red"}, work=len).submit(given, "four")
        huge = self.executor.options(cpus=9999).submit(given)
        misspelt = self.executor.options(memory="much").submit(given)
        retried = self.executor.options(retries=1).submit(second_time)
        self.assertEqual(self.executor.submit(given).result(), ("1", None))
        self.assertEqual((wide.result(), retried.result()), (("2", "red"), "done"))
        self.assertRegex(str(huge.exception()), "9,?999 CPUs")
        self.assertIn("much", str(misspelt.exception()))
        with self.assertRaisesRegex(TypeError, "did you mean 'cpus'"):
            self.executor.options(cpu=1)  # type: ignore[call-arg]

    def test_own_modules_are_sent_as_they_were_loaded(self) -> None:
        Path("study/deep").mkdir(parents=True)
        Path("study/__init__.py").write_text("def answer():\n    from .deep import late\n    return late.N + 1\n")
        Path("study/deep/late.py").write_text("N = 1\n")
        sys.path.insert(0, os.getcwd())
        self.addCleanup(sys.path.remove, os.getcwd())
        study = importlib.import_module("study")
        private = self.executor.options(folder="private")
        self.assertEqual(private.submit(study.answer).result(), 2)
        Path("study/__init__.py").write_text("def answer():\n    return 'edited'\n")
        self.assertEqual(self.executor.submit(lambda: study.answer()).result(), 2)
        importlib.reload(study)
        self.assertEqual(private.submit(study.answer).result(), "edited")

    def test_an_edit_between_the_import_and_the_first_call_is_said(self) -> None:
        Path("drifting.py").write_text("N = 1\n")
        sys.path.insert(0, os.getcwd())
        self.addCleanup(sys.path.remove, os.getcwd())
        self.addCleanup(setattr, sys, "dont_write_bytecode", sys.dont_write_bytecode)
        sys.dont_write_bytecode = False
        importlib.import_module("drifting")
        Path("drifting.py").write_text("N = 22\n")
        with self.assertWarnsRegex(RuntimeWarning, "drifting.py was edited"):
            self.executor.submit(int).result()

    def test_declared_files_are_carried_and_are_home_with_the_result(self) -> None:
        Path("in.txt").write_text("abc")
        carried = self.executor.options(folder="private", inputs=[Path("in.txt")], outputs=["out/upper.txt"])
        carried.submit(lambda: Path("out/upper.txt").write_text(Path("in.txt").read_text().upper())).result()
        self.assertEqual(Path("out/upper.txt").read_text(), "ABC")
        with self.assertRaisesRegex(dandori.TaskFailed, "absent.txt"):
            self.executor.options(outputs=["absent.txt"]).submit(int).result()

    def test_serves_asyncio_and_callbacks_that_submit(self) -> None:
        async def total() -> int:
            return await asyncio.get_running_loop().run_in_executor(self.executor, sum, [1, 2])

        later: list[dandori.Future[int]] = []
        self.executor.submit(int).add_done_callback(lambda _: later.append(self.executor.submit(abs, -5)))
        self.assertEqual(asyncio.run(total()), 3)
        until(lambda: later)
        self.assertEqual(later[0].result(), 5)


class EndingTest(InAFolder):
    def fill(self, count: int) -> tuple[dandori.Future[Any], list[dandori.Future[Any]]]:
        """One call that holds the domain until there is a file 'go', and others that wait."""
        first = self.executor.options(cpus=self.executor.cpus).submit(hold, "first")
        until(Path("first").exists)
        waiting = [self.executor.submit(hold, f"waiting-{number}") for number in range(count)]
        until(lambda: waiting[0].task)
        return first, waiting

    def test_cancel_takes_a_waiting_call_and_leaves_a_running_one(self) -> None:
        first, waiting = self.fill(12)
        self.assertFalse(first.cancel())
        until(first.running)
        self.assertTrue(all(future.cancel() for future in waiting[:-1]))
        self.assertEqual(concurrent.futures.wait(waiting[:-1]).not_done, set())
        Path("go").touch()
        self.executor.shutdown()
        self.assertEqual((first.result(), waiting[-1].result()), ("first", "waiting-11"))
        self.assertEqual([path.name for path in Path().glob("waiting-*")], ["waiting-11"])

    def test_terminate_kills_a_running_call_and_so_does_the_command(self) -> None:
        one, other = (self.executor.submit(hold, name) for name in ("one", "other"))
        until(lambda: one.running() and other.running())
        one.terminate()
        dandori.Job(other.task or "").cancel()
        for future in (one, other):
            self.assertRaises(concurrent.futures.CancelledError, future.result)
        until(lambda: not jobs_not_ended())

    def test_shutdown_can_cancel_what_waits_and_then_refuses_calls(self) -> None:
        first, waiting = self.fill(12)
        self.executor.shutdown(wait=False, cancel_futures=True)
        self.assertTrue(all(future.cancelled() for future in waiting))
        self.assertRaisesRegex(RuntimeError, "after shutdown", self.executor.submit, int)
        Path("go").touch()
        self.assertEqual(first.result(), "first")

    def test_map_that_times_out_cancels_the_rest(self) -> None:
        self.fill(1)
        with self.assertRaises(concurrent.futures.TimeoutError):
            next(self.executor.map(hold, ["late-1", "late-2"], timeout=0.2))
        Path("go").touch()
        self.executor.shutdown()
        self.assertEqual(list(Path().glob("late-*")), [])

    def test_max_workers_holds_and_a_dropped_executor_finishes_its_calls(self) -> None:
        def alone() -> bool:
            os.mkdir("busy")
            time.sleep(0.3)
            os.rmdir("busy")
            return True

        threads = threading.active_count()
        narrow = dandori.Executor(max_workers=1)
        futures = [narrow.submit(alone) for _ in range(2)]
        until(lambda: futures[0].task)
        futures.append(narrow.submit(alone))
        del narrow
        gc.collect()
        self.assertTrue(all(future.result() for future in futures))
        until(lambda: threading.active_count() == threads)

    def test_a_program_waits_for_its_calls_and_shows_what_they_print(self) -> None:
        program = start_script("executor = dandori.Executor()\nexecutor.submit(print, 'from a node')")
        self.assertEqual(program.communicate(), ("from a node\n", ""))

    def test_no_job_outlives_a_program_that_is_interrupted_or_killed(self) -> None:
        inside = "with dandori.Executor() as executor:\n    list(executor.map(hold, ['held'] * 9))"
        outside = "executor = dandori.Executor()\nexecutor.submit(hold, 'held').result()"
        for text, how in ((inside, signal.SIGINT), (outside, signal.SIGINT), (inside, signal.SIGKILL)):
            with self.subTest(text=text, how=how):
                program = start_script(text)
                until(Path("held").exists)
                os.killpg(program.pid, how)
                program.communicate()
                self.assertEqual(program.returncode, -how)
                until(lambda: not jobs_not_ended())
                Path("held").unlink()


class TablesTest(InAFolder):
    def test_a_table_runs_and_gives_its_results(self) -> None:
        task = {
            "id": "fit-{n}",
            "each": {"n": range(2)},
            "run": """echo {tag}; echo '{"twice": '$(({n} * 2))', "loss": NaN}' > $DANDORI_METRICS""",
        }
        job = dandori.run({"params": {"tag": "a"}, "tasks": [task]}, params={"tag": "b c"})
        rows = job.results()
        self.assertEqual([(row.values["n"], row.metrics["twice"]) for row in rows], [("0", 0), ("1", 2)])
        self.assertNotEqual(rows[0].metrics["loss"], rows[0].metrics["loss"])
        self.assertEqual(job.output("fit-1"), "b c\n")

    def test_a_job_that_is_done_and_not_whole_raises(self) -> None:
        Path("list").write_text("a\n")
        tasks: list[dict[str, object]] = [
            {"run": "seq 2 > list", "outputs": ["list"]},
            {"run": "echo {v}", "each": {"v": {"lines": "list"}}},
        ]
        with self.assertWarnsRegex(UserWarning, "are read now"):
            self.assertRaisesRegex(dandori.TaskFailed, "values of 'v' have changed", dandori.run, tasks)

    def test_faults_are_raised(self) -> None:
        Path("table.yaml").write_text("- run: exit 3\n")
        self.assertRaisesRegex(dandori.TaskFailed, "status 3", dandori.run, "table.yaml")
        self.assertRaisesRegex(dandori.DandoriError, "cpu", dandori.submit, [{"run": "true", "cpu": 1}])
