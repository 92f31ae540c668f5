"""Updates of some rows of a variable. Updates of all of it are among the families."""

from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.rules.arrays_indices import match_slices
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import Dims, Fact, same_dims, same_size
from sphinxext.tfops.graph.shapes.sizes import Unknown

_OPTIMIZERS = (
    *("Adadelta", "Adagrad", "AdagradDA", "AdagradV2", "CenteredRMSProp", "Ftrl", "FtrlV2"),
    *("Momentum", "ProximalAdagrad", "ProximalGradientDescent", "RMSProp"),
)


@shape_rule(*(f"SparseApply{name}" for name in _OPTIMIZERS))
def sparse_step(node: Operands) -> Fact:
    if node.wired.op is None:
        raise UnsureError
    dims: Dims | None = None
    for index, arg in enumerate(node.wired.op.inputs):
        if arg.is_ref:
            dims = same_dims(dims, node.dims(index))
        elif arg.name == "grad":
            (rows,) = node.ranked(index + 1, 1)
            if gradient := node.within(index, 1):
                same_size(rows, gradient[0])
                dims = same_dims(dims, (Unknown(), *gradient[1:]))
        # TensorFlow leaves the last input of this one op unchecked.
        elif arg.name != "indices" and (node.op, arg.name) != ("SparseApplyFtrlV2", "lr_power"):
            node.scalars(index)
    return Fact(dims)


def _scatters(infix: str, kinds: str) -> list[str]:
    return [f"{start}Scatter{infix}{kind}" for start in ("", "Resource") for kind in kinds.split()]


def _variable(node: Operands) -> tuple[Dims | None, list[Fact]]:
    """Its shape, and the node's outputs."""
    if node.op.startswith("Resource"):
        return node.variable_dims(0), []
    return node.dims(0), [Fact(node.dims(0))]


@shape_rule(*_scatters("", "Add Div Max Min Mul Sub Update"))
def scatter_rows(node: Operands) -> list[Fact]:
    (dims, outputs), indices, updates = _variable(node), node.dims(1), node.dims(2)
    if dims is not None and indices is not None and updates:
        same_dims(updates, indices + dims[1:])
    return outputs


@shape_rule(*_scatters("Nd", "Add Max Min Sub Update"))
def scatter_slices(node: Operands) -> list[Fact]:
    dims, outputs = _variable(node)
    match_slices(dims, node.within(1, 1), node.within(2, 1))
    return outputs
