"""Work on several threads, which NumPy lets run at once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


def in_threads(tasks: Sequence[Callable[[], T]], threads: int) -> Iterator[T]:
    """Each task's result, in order. Tasks keep the caller's NumPy error settings, and stop when one fails."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(lambda context, task: context.run(task), [copy_context() for _ in tasks], tasks)
