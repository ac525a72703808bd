"""Rounds of jobs on several threads, where a round starts when the one before it has ended.

Threads that came back to Python after each round would queue for the GIL, and on sixteen cores that
takes longer than the jobs. So they stay in the kernel, and keep count of the jobs on a shared
board. Any thread may take any job, so the work goes on even when only one of them has a core.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from newscnn.kernels.compiling import inline

JOBS, TAKEN, DONE = 0, 16, 32  # places on the board, each on a cache line of its own
PATIENCE = 20_000  # looks at the board, before a thread offers its core to another
NO_JOB = -1


def in_rounds(run: Callable[..., Any], jobs: int, do_jobs: Callable[..., None]) -> None:
    """Have each thread of `run` call `do_jobs(worker, board)` until all the jobs are taken."""
    board = np.zeros(DONE + 1, np.int64)
    board[JOBS] = jobs

    def work(worker: int) -> None:
        try:
            do_jobs(worker, board)
            while board[TAKEN] < jobs:
                time.sleep(0)
                do_jobs(worker, board)
        finally:
            board[TAKEN] = jobs  # after Ctrl-C or an error, leave the other threads nothing to do

    run(work)


@inline
def take_job(board: np.ndarray, in_a_round: int) -> int:
    """The next job's number, once the rounds before it have ended. NO_JOB if that is not soon."""
    for _ in range(PATIENCE):
        job = _read(board, TAKEN)
        if job == board[JOBS]:
            break
        in_earlier_rounds = job - job % in_a_round
        if _read(board, DONE) >= in_earlier_rounds and _add_one(board, TAKEN, job):
            return job
    return NO_JOB


@inline
def end_job(board: np.ndarray) -> None:
    while not _add_one(board, DONE, _read(board, DONE)):
        pass


def _read(board: np.ndarray, place: int) -> int:
    return int(board[place])


def _add_one(board: np.ndarray, place: int, expected: int) -> bool:
    """In one step that no thread can come between, and only if the count is still as expected."""
    with _adding:
        if unchanged := board[place] == expected:
            board[place] += 1
        return bool(unchanged)


# In a compiled kernel, those two are the processor's atomic instructions.
_adding = threading.Lock()
type_callable(_read)(lambda context: lambda board, place: types.int64)
type_callable(_add_one)(lambda context: lambda board, place, expected: types.boolean)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    board = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(board.data, [values[1]])


@lower_builtin(_read, types.Array, types.Integer)
def _atomic_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load_atomic(_address(context, builder, signature, values), "acquire", align=8)


@lower_builtin(_add_one, types.Array, types.Integer, types.Integer)
def _compare_and_swap(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address, expected = _address(context, builder, signature, values), values[2]
    result = builder.cmpxchg(address, expected, builder.add(expected, expected.type(1)), "seq_cst")
    return cgutils.unpack_tuple(builder, result, 2)[1]
