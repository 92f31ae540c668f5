"""Has Python look for garbage less often while graphs and ops are written.

They make millions of small objects and few cycles. At Python's usual pace, the search through
them takes a quarter of a build.
"""

import gc

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinxext.tfops.sphinx.domain import TensorFlowDomain

_USUAL = gc.get_threshold()
#: Rarer still, and the doctrees of written pages would stay in memory.
_RELAXED = (10_000, 3, 3)


def collect_less_often(app: Sphinx, env: BuildEnvironment) -> None:
    if TensorFlowDomain.of(env).pages and gc.get_threshold() == _USUAL:
        gc.set_threshold(*_RELAXED)


def collect_as_before(app: Sphinx, error: Exception | None) -> None:
    if gc.get_threshold() == _RELAXED:
        gc.set_threshold(*_USUAL)
