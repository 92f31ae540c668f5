"""Does work that may abort the process, or never end."""

import multiprocessing
import os
import resource
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")
_SECONDS = 30


def isolated(work: Callable[[str], Iterable[T]], names: Sequence[str]) -> Iterator[tuple[str, T]]:
    """Each name with each result that its work yields before it ends or dies."""

    def serve(pipe: Connection, start: int) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for index in range(start, len(names)):
            signal.alarm(_SECONDS)
            pipe.send((index, []))
            for result in work(names[index]):
                pipe.send((index, [result]))
        os._exit(0)

    index = -1
    while index + 1 < len(names):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=serve, args=(theirs, index + 1))
        child.start()
        theirs.close()
        try:
            while True:
                index, results = ours.recv()
                yield from ((names[index], result) for result in results)
        except EOFError:
            child.join()
        if child.exitcode == 1:
            raise RuntimeError(f"the work on {names[index]} raised an exception")
