"""The package's one pool of threads. Compiled code releases the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from scatlab import values

MAX_THREADS = 1024
Job = TypeVar("Job")
Result = TypeVar("Result")
IsStopped = Callable[[], bool]


def thread_count(threads: object = None) -> int:
    """The number asked for, checked; or else every core that this process may use."""
    if threads is not None:
        return values.whole(threads, "threads", 1, MAX_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(
    work: Callable[[Job, IsStopped], Result],
    jobs: Iterable[Job],
    threads: int,
    thread_safe: Callable[[Job], bool] = lambda job: True,
) -> Generator[Result, None, None]:
    """Yields `work(job, is_stopped)` for each job, in order. Use it inside `contextlib.closing`.

    It takes at most `threads + 2` jobs ahead of the result it yields, so `jobs` may be endless. Closing it drops the
    jobs that have not begun, and turns `is_stopped()` true so that the others can give up.

    A job that is not `thread_safe` runs alone on the caller's thread. That is for a user's Python code, which may
    keep state, and which Ctrl-C must reach if it hangs.
    """
    stop = Event()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="scatlab")
    pending: deque[Future[Result]] = deque()

    def results(leave: int) -> Iterator[Result]:
        while len(pending) > leave:
            yield pending.popleft().result()

    try:
        for job in jobs:
            if thread_safe(job):
                pending.append(pool.submit(work, job, stop.is_set))
                yield from results(leave=threads + 1)
            else:
                yield from results(leave=0)
                yield work(job, stop.is_set)
        yield from results(leave=0)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
