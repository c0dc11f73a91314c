"""Nodes that differ from the caller's machine. PythonTest makes them.

"apart" has the caller's Python but not its folder, and runs tasks as alice. "bare" lacks that Python. "near" has both.
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
from pathlib import Path

from support import InAFolder

import dandori


def whereabouts() -> tuple[str, str]:
    return os.environ["DANDORI_NODE"], os.environ["USER"]


class ApartTest(InAFolder):
    def importable(self, folder: Path) -> None:
        sys.path.insert(0, str(folder.resolve()))
        self.addCleanup(sys.path.pop, 0)

    def test_own_modules_and_files_reach_another_account_without_a_shared_disk(self) -> None:
        Path("counting.py").write_text("def lines(path):\n    return len(open(path).readlines())\n")
        Path("data.txt").write_text("a\nb\n")
        self.importable(Path())

        def count() -> tuple[str, str]:
            import counting  # type: ignore[import-not-found]

            Path("count.txt").write_text(str(counting.lines("data.txt")))
            return whereabouts()

        apart = self.executor.options(requires={"node": "apart"})
        carried = apart.options(inputs=["data.txt"], outputs=["count.txt"]).submit(count)
        self.assertEqual(carried.result(), ("apart", "alice"))
        self.assertEqual(Path("count.txt").read_text(), "2")
        self.assertEqual(sum(apart.map(abs, range(-200, 0))), 20100)

    def test_a_node_without_the_interpreter_is_passed_over(self) -> None:
        future = self.executor.options(seconds_on={"bare": 1, "apart": 1000, "near": 2000}).submit(whereabouts)
        self.assertNotEqual(future.result()[0], "bare")
        why = dandori.Job(future.task or "").why()
        self.assertIn(f"kept off bare: the required path {sys.executable} does not exist", why)

    def test_a_node_with_another_version_of_a_package_is_passed_over(self) -> None:
        self.importable(Path(os.environ["UNEQUAL_PACKAGES"]))

        def version() -> int:
            import gauge  # type: ignore[import-not-found]

            return int(gauge.VERSION)

        self.assertEqual(self.executor.options(seconds_on={"apart": 1, "near": 1000}).submit(version).result(), 1)
        with self.assertRaisesRegex(dandori.TaskFailed, r"on apart, .*gauge-1\.0\.dist-info does not exist"):
            self.executor.options(requires={"node": "apart"}).submit(version).result()

    def test_a_call_that_looks_for_undeclared_files_runs_where_they_are(self) -> None:
        Path("a.csv").write_text("text")
        Path("plugin.py").write_text("NAME = 'plugged'\n")
        self.importable(Path())
        whole = os.path.abspath("a.csv")
        eager = self.executor.options(seconds_on={"apart": 1, "near": 1000})
        listed = eager.submit(lambda: [path.name for path in Path().glob("*.csv")])
        tested = eager.submit(os.path.exists, whole)
        loaded = eager.submit(lambda: importlib.import_module("plugin").NAME)
        absent = eager.submit(os.path.exists, "b.csv")
        self.assertEqual([each.result() for each in (listed, tested, loaded)], [["a.csv"], True, "plugged"])
        self.assertFalse(absent.result())
        counted = eager.submit(subprocess.getoutput, "cat *.csv 2>/dev/null")
        found = eager.submit(subprocess.call, ["test", "-e", "a.csv"])
        self.assertEqual([counted.result(), found.result()], ["text", 0])
        apart = self.executor.options(requires={"node": "apart"})
        Path("own").mkdir()
        Path("own/__init__.py").write_text("import os\nHERE = os.path.realpath(__file__)\ndef one(): return 1\n")
        importlib.invalidate_caches()
        self.assertEqual(apart.submit(importlib.import_module("own").one).result(), 1)
        self.assertRaises(FileNotFoundError, apart.submit(Path("b.csv").read_text).result)
        with self.assertRaisesRegex(dandori.DandoriError, r"looks for 'a\.csv'.*inputs"):
            apart.submit(Path("a.csv").read_text).result()
