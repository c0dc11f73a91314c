"""The back end, with the real joblib."""

from __future__ import annotations

import os
import time

import joblib
from support import InAFolder, jobs_not_ended, until

import dandori.joblib  # noqa: F401 - it registers the back end


class BackendTest(InAFolder):
    def test_runs_many_small_calls_in_few_tasks(self) -> None:
        call = joblib.delayed(lambda number: (number * number, os.environ["DANDORI_TASK"]))
        with joblib.parallel_backend("dandori", n_jobs=2):
            squares, tasks = zip(*joblib.Parallel()(call(number) for number in range(60)))
        self.assertEqual(squares, tuple(number * number for number in range(60)))
        self.assertLess(len(set(tasks)), 45)

    def test_an_exception_ends_the_other_calls_and_the_next_loop_works(self) -> None:
        with joblib.parallel_backend("dandori"):
            with self.assertRaisesRegex(ValueError, "invalid literal"):
                joblib.Parallel()([joblib.delayed(int)("many"), joblib.delayed(time.sleep)(1000)])
            until(lambda: not jobs_not_ended())
            self.assertEqual(joblib.Parallel()([joblib.delayed(abs)(-1)]), [1])
