"""Run tasks that share nothing, on this machine's cores or on a cluster. No result depends on where a task ran."""

import multiprocessing
import operator
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from analyses.core.threads import in_threads
from reporter.base.errors import ReporterError

T = TypeVar("T")
Task = Callable[[], T]
Executor = Callable[[Sequence[Task[Any]]], Iterable[Any]]  # each task's result, in order
MOST_PROCESSES = 8  # each may need as much memory as this one


def in_processes(tasks: Sequence[Task[T]]) -> list[T]:
    """Each task's result, in order; or the error of the first that fails.

    The first task runs in this process. Others may run in forked copies of it, where their side effects are lost.
    """
    count = min(len(tasks), _processes()) or 1
    with ExitStack() as stack:
        copies = {first: _fork(tasks[first::count], stack) for first in range(1, count)}
        shares = []
        for first in range(count):
            pipe = copies.get(first)
            shares.append(_received(pipe) if pipe else _replayed(*_attempt(tasks[first::count])))
        return [next(shares[at % count]) for at in range(len(tasks))]


def is_forked_copy() -> bool:
    """Whether this process is a worker, such as `in_processes` forks."""
    return multiprocessing.current_process().daemon


@contextmanager
def array_workers(threads: int | None, scheduler: str | None) -> Iterator[Executor]:
    """An executor for tasks whose work NumPy does: threads, by default one a core; or else a Dask cluster."""
    if scheduler is None:
        yield partial(in_threads, threads=threads or os.cpu_count() or 1)
        return
    try:
        from distributed import Client
    except ImportError:
        raise ReporterError('--scheduler needs Dask. Install the extra, as in: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReporterError(f"No Dask scheduler answers at {scheduler} ({error}). Check it.") from None
    with client:
        yield partial(client.get_executor(pure=False).map, operator.call)


def _processes() -> int:
    """Forking is safe only on Linux, and with no other thread. One process more than the cores evens out the load."""
    if sys.platform != "linux" or threading.active_count() > 1 or is_forked_copy():
        return 1
    cores = len(os.sched_getaffinity(0))
    return min(cores + (cores > 1), MOST_PROCESSES)


def _attempt(tasks: Sequence[Task[T]]) -> tuple[list[T], Exception | None]:
    """The results up to the first task that fails, and its error."""
    results = []
    for task in tasks:
        try:
            results.append(task())
        except Exception as error:
            return results, error
    return results, None


def _replayed(results: list[T], error: Exception | None) -> Iterator[T]:
    yield from results
    if error:
        raise error


def _fork(tasks: Sequence[Task[T]], stack: ExitStack) -> Connection | None:
    """The pipe on which a new copy will answer, until `stack` ends it. None if the system allows no more processes."""
    context = multiprocessing.get_context("fork")
    try:
        ours, theirs = map(stack.enter_context, context.Pipe(duplex=False))
        with theirs:
            (copy := context.Process(target=_answer, args=(tasks, theirs), daemon=True)).start()
    except OSError:
        return None
    stack.callback(copy.join)
    stack.callback(copy.kill)
    return ours


def _answer(tasks: Sequence[Task[T]], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears of it too, and ends this copy
    results, error = _attempt(tasks)
    if error:
        error.add_note("".join(["In another process:\n", *traceback.format_tb(error.__traceback__)]))
    try:
        pipe.send((results, error))
    except Exception as failure:  # an answer that cannot be pickled
        pipe.send(([], failure))


def _received(pipe: Connection) -> Iterator[Any]:
    try:
        answer = pipe.recv()
    except (EOFError, OSError):
        raise ReporterError("A process ended before its work did, perhaps for want of memory. Try again.") from None
    yield from _replayed(*answer)
