"""Has Python look for garbage less often during a build.

Graphs and ops make millions of small objects and few cycles. At Python's usual pace, the search
through them takes a quarter of a build.
"""

import atexit
import gc
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import GeneratorType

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
        atexit.unregister(_spare_the_last_searches)
        atexit.register(_spare_the_last_searches)


def _spare_the_last_searches() -> None:
    """As it exits, Python searches three more times, for a sixth of a one-page build's time.

    That matters only to objects with work left, such as a file that an extension didn't close.
    """
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    if not any(_has_work_left(one) for one in objects if type(one) in kinds):
        gc.freeze()


def _has_work_left(one: object) -> bool:
    if isinstance(one, GeneratorType | io.StringIO | io.BytesIO):
        return False
    # Python flushes the standard streams by itself.
    with suppress(OSError, ValueError):
        return not (isinstance(one, io.IOBase) and (one.closed or one.fileno() <= 2))
    return True
