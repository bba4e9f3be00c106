"""How many threads numerical work may use, and sharing a compiled loop among them."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache

import numpy as np
from loky import cpu_count
from threadpoolctl import threadpool_limits

WORK_PER_THREAD = 400_000  # kernel evaluations; with fewer, starting a thread does not pay

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def cores() -> int:
    """The cores that this process may use. OMP_NUM_THREADS lowers it, as for NumPy and torch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(cpu_count(), int(asked)), 1) if asked.isdecimal() else cpu_count()


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    """Hold BLAS, OpenMP, torch and `in_shares` to this many threads."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        stack.enter_context(threadpool_limits(threads))
        stack.callback(_limit.reset, _limit.set(threads))
        yield


def in_shares(fill: Callable[..., None], *arrays: np.ndarray, work: float) -> None:
    """Call `fill`, which releases the GIL, on matching slices of the arrays."""
    threads = min(_limit.get() or cores(), len(arrays[0]), int(work // WORK_PER_THREAD))
    if threads < 2:
        fill(*arrays)
        return
    shares = [np.array_split(array, min(5 * threads, len(array))) for array in arrays]
    list(_pool(threads, os.getpid()).map(fill, *shares))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Threads that stay for the next call. A forked process has lost them, and gets its own."""
    return ThreadPoolExecutor(threads)
