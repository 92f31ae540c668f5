"""Ops that make a tensor of a given size."""

from sphinxext.tfops.graph.ops.helpers.arithmetic import computed, converted
from sphinxext.tfops.graph.ops.helpers.axes import (
    exact_target,
    known,
    left_to_kernel,
    scalar_if_known,
)
from sphinxext.tfops.graph.ops.helpers.elements import entries, filled, valued
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError, shaped
from sphinxext.tfops.graph.shapes.sizes import Unknown, ceil_div


@shape_rule("Fill")
def fill(node: Operands) -> Fact:
    node.scalars(1)
    return filled(exact_target(node, 0), *entries(node.inputs[1], 1))


@shape_rule("Empty")
def empty(node: Operands) -> Fact:
    return Fact(node.target(0))


@shape_rule("ZerosLike", "OnesLike")
def fill_like(node: Operands) -> Fact:
    element = converted(int(node.op == "OnesLike"), str(node.wired.attr("T")))
    return filled(node.dims(0), element)


@shape_rule("OneHot")
def one_hot(node: Operands) -> Fact:
    if (axis := node.integer("axis")) < -1:
        raise MisfitError(f"'axis' can't be {axis}")
    scalar_if_known(node, 1)
    depth, dims = node.size(1), known(node.dims(0))
    if axis > len(dims):
        raise MisfitError(f"there is no axis {axis} among {len(dims) + 1}", only_when_run=True)
    axis %= len(dims) + 1
    return shaped(*dims[:axis], depth, *dims[axis:])


@shape_rule("Range")
def number_range(node: Operands) -> Fact:
    node.scalars(0, 1, 2)
    start, limit, step = (entries(fact, 1)[0] for fact in node.inputs)
    if isinstance(limit, Unknown) and start == 0 and isinstance(step, int) and step > 0:
        return shaped(ceil_div(limit, step))
    if not (
        isinstance(start, int | float)
        and isinstance(limit, int | float)
        and isinstance(step, int | float)
    ):
        return shaped(Unknown())
    if step == 0 or (limit - start) * step < 0:
        raise MisfitError(f"steps of {step} don't lead from {start} to {limit}")
    if isinstance(start, int) and isinstance(limit, int) and isinstance(step, int):
        return valued((-((start - limit) // step),), range(start, limit, step))
    # Versions of TensorFlow round at different points, so the count must be the same either way.
    dtype = node.dtype("Tidx")
    counts = {
        computed(
            "Ceil", dtype, computed("RealDiv", dtype, computed("Sub", dtype, limit, start), step)
        ),
        computed(
            "Ceil",
            dtype,
            computed(
                "Sub",
                dtype,
                computed("RealDiv", dtype, limit, step),
                computed("RealDiv", dtype, start, step),
            ),
        ),
    }
    count = converted(counts.pop(), "int64")
    return shaped(count if isinstance(count, int) and not counts else Unknown())


@shape_rule("LinSpace")
def evenly_spaced(node: Operands) -> Fact:
    node.scalars(0, 1, 2)
    if node.constant(2) == 0:
        raise MisfitError("'num' must be positive")
    return shaped(node.size(2))


@shape_rule("SobolSample")
def sobol_sample(node: Operands) -> Fact:
    node.scalars(0, 1, 2)
    with left_to_kernel():
        return shaped(node.size(1), node.size(0))


@explanation("SobolSample")
def explain_sobol_sample(node: Operands) -> dict[str, str]:
    """Its `dim` is a size, and not an axis as in other ops."""
    return {"dim": ""}


@shape_rule("Fingerprint")
def fingerprint(node: Operands) -> Fact:
    """The one method that TensorFlow has gives 8 bytes for each row."""
    node.scalars(1)
    dims = node.within(0, 1)
    return shaped(dims[0] if dims else Unknown(), 8)
