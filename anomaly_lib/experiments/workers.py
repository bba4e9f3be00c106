"""Spread independent jobs over cores, GPUs or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, TypeVar

from loky import get_reusable_executor

from anomaly_lib.errors import InputError

Tag = TypeVar("Tag")
Job = Callable[[str], Any]  # called with the device that it may use


def spread(
    jobs: Iterable[tuple[Tag, Job]], lanes: list[str], scheduler: str | None = None
) -> Iterator[tuple[Tag, Future]]:
    """Yield each job's tag and future as it ends. A lane is a device; it runs one job at a time."""
    with _executor(lanes, scheduler) as (executor, free):
        waiting, running = iter(jobs), {}
        while True:
            for tag, job in islice(waiting, len(free)):
                device = free.pop(0)
                running[executor.submit(job, device)] = tag, device
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                tag, device = running.pop(future)
                free.append(device)
                yield tag, future


def lanes_for(device: str, jobs: int | None, gpus: int, cores: int) -> list[str]:
    """By default one lane for each GPU that may be used, or else one for each core."""
    if device in ("auto", "cuda") and gpus:
        return list(islice(cycle(f"cuda:{i}" for i in range(gpus)), jobs or gpus))
    return [device] * (jobs or (cores if device in ("auto", "cpu") else 1))


class _InThisProcess(Executor):
    def submit(self, function: Callable, /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def _executor(lanes: list[str], scheduler: str | None) -> Iterator[tuple[Executor, list[str]]]:
    if scheduler:
        with _connect(scheduler) as client:
            client.wait_for_workers(1)
            queued = 2 * sum(client.nthreads().values())  # a worker never waits for its next job
            yield client.get_executor(pure=False), lanes[:1] * queued
    elif len(lanes) == 1:
        yield _InThisProcess(), list(lanes)
    else:
        # loky would take a worker's import of torch for a leak, and restart it.
        pool = get_reusable_executor(
            len(lanes), timeout=60, env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}
        )
        try:
            yield pool, list(lanes)
        except BaseException:  # an interrupt must not leave trainings running
            pool.shutdown(kill_workers=True)
            raise


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install ".[cluster]".') from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
