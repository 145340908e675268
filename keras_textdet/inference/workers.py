"""Several pictures at once, each on a thread."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from keras_textdet.errors import PictureError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """The stages of a pipeline may share these, and then keep no more than `count` cores busy."""

    def __init__(self, count: int) -> None:
        if count < 1:
            raise ValueError(f"workers must be 1 or more; received {count!r}")
        self._count, self._pool = count, ThreadPoolExecutor(count)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0
    ) -> Generator[Result, None, None]:
        """In order, at least a few items `ahead`. A fault in `items` follows earlier results."""
        if self._count == 1:
            yield from map(work, items)
            return
        pending: deque[Future[Result]] = deque()
        remaining, fault = iter(items), None
        try:
            while True:
                try:
                    pending.append(self._pool.submit(work, next(remaining)))
                except StopIteration:
                    break
                except PictureError as error:
                    fault = error
                    break
                if len(pending) >= max(2 * self._count, ahead):
                    yield _first(pending)
            while pending:
                yield _first(pending)
        finally:  # no work outlives its caller, who may be about to unlock a folder
            wait([future for future in pending if not future.cancel()])
        if fault:
            raise fault


def _first(pending: deque[Future[Result]]) -> Result:
    result = pending[0].result()
    pending.popleft()
    return result
