"""Use the other cores for tasks that share nothing."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")
MOST_PROCESSES = 8  # each may need as much memory as this one


def in_parallel(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """The first task runs in this process. Others may run in copies of it, where their side effects are lost.

    Whatever a copy fails to finish is run here, so that errors arise as they would without it.
    """
    count = min(len(tasks), _processes())
    copies: list[tuple[multiprocessing.process.BaseProcess, Connection]] = []
    found: dict[int, T] = {}
    try:
        with suppress(OSError):
            for first in range(1, count):
                context = multiprocessing.get_context("fork")
                ours, theirs = context.Pipe(duplex=False)
                copy = context.Process(target=_work, args=(tasks, range(first, len(tasks), count), theirs), daemon=True)
                with theirs:
                    copy.start()
                copies.append((copy, ours))
        found |= {at: tasks[at]() for at in range(0, len(tasks), count or 1)}
        for _, pipe in copies:
            with suppress(EOFError, OSError):
                found |= pipe.recv()
    finally:
        for process, pipe in copies:
            process.kill()
            process.join()
            pipe.close()
    return [found[at] if at in found else task() for at, task in enumerate(tasks)]


def is_copy() -> bool:
    return multiprocessing.current_process().daemon


def _processes() -> int:
    """Forking is safe only on Linux, and with no other thread. One process more than the cores evens out the load."""
    if sys.platform != "linux" or threading.active_count() > 1 or is_copy():
        return 1
    cores = len(os.sched_getaffinity(0))
    return min(cores + (cores > 1), MOST_PROCESSES)


def _work(tasks: Sequence[Callable[[], T]], share: range, pipe: Connection) -> None:
    with suppress(BaseException):
        pipe.send({at: tasks[at]() for at in share})
