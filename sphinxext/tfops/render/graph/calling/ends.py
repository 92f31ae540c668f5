"""What the lines feed and fetch, in any language."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.encodings import encoding_of
from sphinxext.tfops.graph.views.model import MEASURE, UNUSED, Terminal, View
from sphinxext.tfops.graph.views.trial_shapes import Filling, fitting_shape, fitting_sizes
from sphinxext.tfops.render.graph.calling.samples import NoCodeError
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import Shape

_WIDTH = 80


def listed(opening: str, items: Sequence[str], closing: str, indent: str = "") -> list[str]:
    line = f"{indent}{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH or not items:
        return [line]
    return [indent + opening, *(f"{indent}    {item}," for item in items), indent + closing]


def wanted(view: View) -> list[Terminal]:
    return [one for one in view.outputs if one.remark != MEASURE]


def must_be_fed(view: View) -> Iterator[Terminal]:
    for terminal in view.inputs:
        wired = terminal.edge.source.wired if terminal.edge else None
        has_default = wired and (wired.constant or wired.node.op == traits.OPTIONAL_PLACEHOLDER)
        if terminal.key or not (has_default or terminal.remark == UNUSED):
            yield terminal


def has_rank(terminal: Terminal) -> bool:
    return terminal.shape is not None and terminal.shape.dims is not None


def stand_in_shape(context: GraphContext) -> Shape | None:
    """The shape to give the inputs of unknown rank, if there are any."""
    unranked = [
        one
        for one in must_be_fed(context.view)
        if len(one.tensors) == 1 and not has_rank(one) and not encoding_of(one).name
    ]
    shape = fitting_shape(context.analysis.shapes, context.view, unranked) if unranked else None
    if unranked and shape is None:
        raise NoCodeError
    return shape


def filling_of(context: GraphContext) -> Filling:
    filling = fitting_sizes(context.analysis.shapes, context.view, [*must_be_fed(context.view)])
    if filling is None:
        raise NoCodeError
    return filling
