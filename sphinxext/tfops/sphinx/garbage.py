"""Has Python look for garbage less often during a build.

Graphs and ops make millions of small objects and few cycles. At Python's usual pace, the search
through them takes a quarter of a build.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

_USUAL = gc.get_threshold()
#: Rarer still, and the doctrees of written pages would stay in memory.
_RELAXED = (25_000, 1, 4)


def collect_less_often(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Unless somebody else has tuned it."""
    if gc.get_threshold() == _USUAL:
        gc.set_threshold(*_RELAXED)
        # What exists now, the modules above all, lasts as long as the build does.
        gc.freeze()


@contextmanager
def paused() -> Iterator[None]:
    """For the work on one graph or page, which leaves next to no garbage in cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_as_before(app: Sphinx, error: Exception | None) -> None:
    if gc.get_threshold() == _RELAXED:
        gc.set_threshold(*_USUAL)
        gc.unfreeze()
