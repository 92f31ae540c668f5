"""Tells how many examples a run takes, which no file states."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from sphinxext.tfops.graph.shapes.facts import Dims
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown
from sphinxext.tfops.graph.views.input_shapes import new_misfit
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.graph.wiring import Endpoint, Wired

_IMAGE_RANK = 4


class Batch(NamedTuple):
    #: With an open batch size filled in.
    shapes: Shapes
    size: int = 1


def batch_of(
    shapes: Shapes,
    inputs: Sequence[Endpoint],
    outputs: Sequence[Endpoint],
    needed: Container[Wired],
    first_product: Entry | None,
) -> Batch:
    """`first_product` is the first convolution or matrix product that an input reaches."""
    results = [dims for end in outputs if (dims := shapes.main.fact(end).dims)]
    product = (result_dims(shapes, first_product) if first_product else None) or ()
    if len(product) > 2 and product[0] == 1:
        # The model adds a batch axis of its own, so an input's first axis is time or height.
        return Batch(shapes)
    if product and (len(product) >= _IMAGE_RANK or not results):
        results.append(product)
    leading = [dims[0] for dims in results]
    given = {end: dims for end in inputs if (dims := shapes.main.fact(end).dims)}
    still_open = {
        end: dims
        for end, dims in given.items()
        if isinstance(dims[0], Unknown) and (dims[0] in leading or not _may_be_signal(shapes, end))
    }
    if not still_open:
        sizes = (dims[0] for end, dims in given.items() if not _may_be_signal(shapes, end))
        return Batch(shapes, _shared_size(sizes, results))

    def taking(size: int) -> Shapes | None:
        fed = shapes.feeding({end: (size, *dims[1:]) for end, dims in still_open.items()})
        return None if new_misfit(shapes, fed, needed) else fed

    # A loop or a reshape may have a batch size built in that the inputs leave open.
    fixed = next((size for size in leading if isinstance(size, int) and size > 1), None)
    if fixed and not taking(fixed + 1) and (fed := taking(fixed)):
        return Batch(fed, fixed)
    return Batch(taking(1) or shapes)


def result_dims(shapes: Shapes, entry: Entry) -> Dims | None:
    return shapes.along(entry.route).fact(Endpoint(entry.local_name, 0)).dims


def _shared_size(sizes: Iterable[Size], results: Sequence[Dims]) -> int:
    """The first size that a result starts with. Its rows may be each example's steps."""
    for size in sizes:
        if isinstance(size, int) and size > 0:
            for first, *rest in results:
                if first == size or (rest and isinstance(first, int) and first % size == 0):
                    return size
    return 1


def _may_be_signal(shapes: Shapes, end: Endpoint) -> bool:
    """A vector of floats may as well be one waveform."""
    wired = shapes.program.main.by_name.get(end.node)
    is_float = wired is None or "float" in (wired.output_dtype(end.port) or "")
    return is_float and len(shapes.main.fact(end).dims or ()) == 1
