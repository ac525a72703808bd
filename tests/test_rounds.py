import time

import pytest

from newscnn.kernels.rounds import NO_JOB, end_job, in_rounds, take_job
from newscnn.kernels.threads import threads


def test_uncompiled_jobs_are_each_done_once_and_after_the_round_before():
    ended = []

    def do_jobs(worker, board):
        while (job := take_job.py_func(board, 3)) != NO_JOB:
            time.sleep(0.1 if job % 3 == 0 else 0)  # the others would overtake it
            ended.append(job)
            end_job.py_func(board)

    with threads(4) as run:
        in_rounds(run, 9, do_jobs)
    assert sorted(ended) == list(range(9))
    assert [job // 3 for job in ended] == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_job_that_fails_leaves_no_thread_waiting():
    def do_jobs(worker, board):
        while (job := take_job.py_func(board, 3)) != NO_JOB:
            if job == 4:
                raise ValueError
            end_job.py_func(board)

    with pytest.raises(ValueError), threads(3) as run:
        in_rounds(run, 9, do_jobs)
