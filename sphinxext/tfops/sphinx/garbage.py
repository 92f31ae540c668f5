"""Has Python look for garbage less often during a build.

Graphs and ops make millions of small objects and few cycles. At Python's usual pace, the search
through them takes a quarter of a build.
"""

import gc

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

_USUAL = gc.get_threshold()
#: Rarer still, and the doctrees of written pages would stay in memory.
_RELAXED = (10_000, 3, 3)


def collect_less_often(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Unless somebody else has tuned it."""
    if gc.get_threshold() == _USUAL:
        gc.set_threshold(*_RELAXED)
        # What exists now, the modules above all, lasts as long as the build does.
        gc.freeze()


def collect_as_before(app: Sphinx, error: Exception | None) -> None:
    if gc.get_threshold() == _RELAXED:
        gc.set_threshold(*_USUAL)
        gc.unfreeze()
