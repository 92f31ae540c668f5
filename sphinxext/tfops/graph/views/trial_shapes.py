"""Finds shapes to call a model with, where the file leaves an input's rank or sizes open."""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.input_shapes import new_misfit
from sphinxext.tfops.graph.views.model import Terminal, View
from sphinxext.tfops.graph.views.terminals import endpoints_of
from sphinxext.tfops.values import Shape

T = TypeVar("T")
_Trial: TypeAlias = Callable[[Shapes, View, list[Terminal]], T]

_TRIALS = ((), (1,), (1, 224, 224, 3), (1, 224, 224, 1))
#: A length, and an image's side and channels. The first pass through most strides and windows.
_EXTENTS = ((32, 224, 3), (16000, 256, 3), (32, 224, 1), (1, 1024, 3))
_IMAGE_RANK = 4


class Filling(NamedTuple):
    """What stands for the sizes that the file leaves open."""

    batch: int = 1
    extent: tuple[int, int, int] = _EXTENTS[0]

    def sizes(self, dims: Sequence[int]) -> list[int]:
        length, side, channels = self.extent
        rest = (side, side, channels) if len(dims) == _IMAGE_RANK else [length] * len(dims)
        pairs = zip(dims, (self.batch, *rest), strict=False)
        return [size if size >= 0 else other for size, other in pairs]


def _once(trial: _Trial[T]) -> _Trial[T]:
    """Each trial infers the whole graph again, and many directives may show one model."""

    @wraps(trial)
    def recalled(plain: Shapes, view: View, inputs: list[Terminal]) -> T:
        if (key := (trial, *(one.tensors for one in inputs))) not in view.trials:
            view.trials[key] = trial(plain, view, inputs)
        found: T = view.trials[key]
        return found

    return recalled


@_once
def fitting_shape(plain: Shapes, view: View, inputs: list[Terminal]) -> Shape | None:
    """One for all of `inputs` that inference can follow to every output, with no misfit."""
    shapes = _shapes_of(plain, view)
    fed, fetched = (endpoints_of(view.program, ends) for ends in (inputs, view.outputs))
    for dims in _TRIALS:
        trial = shapes.feeding(dict.fromkeys(fed, dims))
        is_followed = all(trial.main.fact(end).dims is not None for end in fetched)
        if is_followed and not new_misfit(shapes, trial, None):
            return Shape(dims)
    return None


@_once
def fitting_sizes(plain: Shapes, view: View, inputs: list[Terminal]) -> Filling | None:
    """The first with which no node on the way to the outputs is known to fail."""
    dense = (one for one in inputs if len(one.tensors) == 1)
    still_open = {
        end: dims
        for one in dense
        if -1 in (dims := (one.shape and one.shape.dims) or ())
        for end in endpoints_of(view.program, [one])
    }
    # A loop or a reshape may have a batch size built in.
    leading = (one.shape.dims[0] for one in view.outputs if one.shape and one.shape.dims)
    batches = [1, *[size for size in leading if size > 1][:1]]
    has_extent = any(-1 in dims[1:] for dims in still_open.values())
    if not has_extent and (len(batches) == 1 or not still_open):
        return Filling()
    shapes = _shapes_of(plain, view)
    for extent, batch in product(_EXTENTS if has_extent else _EXTENTS[:1], batches):
        filling = Filling(batch, extent)
        fed = {end: tuple(filling.sizes(dims)) for end, dims in still_open.items()}
        if not new_misfit(shapes, shapes.feeding(fed), view.needed):
            return filling
    return None


def _shapes_of(plain: Shapes, view: View) -> Shapes:
    return Shapes(view.program) if view.is_of_function else plain
