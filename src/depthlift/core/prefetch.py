"""Working ahead of a consumer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Product = TypeVar("Product")


def ahead(
    work: Callable[[Item], Product], items: Iterable[Item], executor: Executor, count: int
) -> Iterator[Product]:
    """Like `map`, with up to `count` items under way and no more, so that memory stays flat."""
    pending: deque[Future[Product]] = deque()
    for item in items:
        pending.append(executor.submit(work, item))
        if len(pending) >= count:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
