"""Walks over any directed graph. Nothing recurses: chains can be very long."""

import heapq
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def reach(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> set[T]:
    """`start`, and all that repeated steps lead to."""
    found = set(start)
    stack = [*found]
    while stack:
        for item in step(stack.pop()):
            if item not in found:
                found.add(item)
                stack.append(item)
    return found


def in_order(
    items: Sequence[T], sources_of: Callable[[T], Iterable[T]], last: Container[T] = ()
) -> list[T]:
    """Each after its sources. The given order breaks ties, and cycles.

    Those in `last` wait until nothing else can go, and then the latest goes.
    """
    position = {item: index for index, item in enumerate(items)}
    waiting = [0] * len(items)
    followers: list[list[int]] = [[] for _ in items]
    for index, item in enumerate(items):
        for source in sources_of(item):
            if position.get(source, index) != index:
                waiting[index] += 1
                followers[position[source]].append(index)
    ready = [index for index, count in enumerate(waiting) if not count]
    stuck = (index for index in range(len(items)) if waiting[index] > 0)
    late: list[int] = []
    ordered: list[T] = []
    while len(ordered) < len(items):
        index = heapq.heappop(ready) if ready else late.pop() if late else next(stuck)
        waiting[index] = 0
        ordered.append(items[index])
        for follower in followers[index]:
            waiting[follower] -= 1
            if waiting[follower] == 0 and items[follower] in last:
                late.append(follower)
            elif waiting[follower] == 0:
                heapq.heappush(ready, follower)
    return ordered
