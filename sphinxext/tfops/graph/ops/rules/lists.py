"""Tensor lists, and the tensor arrays of TensorFlow 1.

Both hold the shape that every element must have, their length, and what the elements that were
written have in common. An array keeps the last on its `flow`, which orders its writes.
"""

from typing import NamedTuple

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    FIRST_FLOW,
    SCALAR,
    UNKNOWN,
    UNWRITTEN,
    Dims,
    Fact,
    MisfitError,
    either,
    renewed,
    same_dims,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Size, Unknown


class _List(NamedTuple):
    declared: Dims | None
    length: Size
    written: Fact = UNWRITTEN

    @classmethod
    def of(cls, handle: Fact) -> "_List":
        match handle.held:
            case (declared, Fact(dims=(length,)), written):
                return cls(declared.dims, length, written)
        return cls(None, Unknown(), UNKNOWN)

    @property
    def handle(self) -> Fact:
        return Fact((), None, (Fact(self.declared), shaped(self.length), self.written))

    def _any_item(self) -> Dims | None:
        """Each element has its own sizes where the declared ones are open."""
        return renewed(Fact(self.declared), {}).dims

    def with_item(self, dims: Dims | None) -> "_List":
        item = Fact(same_dims(dims, self._any_item()))
        return self._replace(written=either(self.written, item))

    def item(self, asked: Dims | None) -> Dims | None:
        """One element. Another may differ from it in the sizes that are unknown."""
        return _agreed(same_dims(asked, self._any_item()), renewed(self.written, {}).dims)

    def stacked(self, length: Size, asked: Dims | None) -> Fact:
        item = _agreed(same_dims(asked, self._any_item()), self.written.dims)
        return UNKNOWN if item is None else shaped(length, *item)


def _agreed(declared: Dims | None, written: Dims | None) -> Dims | None:
    try:
        return same_dims(written, declared)
    except MisfitError:  # The elements that are read may be others than those written.
        return declared


def _element_shape(node: Operands, index: int) -> Dims | None:
    """A scalar -1 stands for any shape."""
    if node.dims(index) == () and node.constant(index) not in (None, -1):
        raise MisfitError(f"if {node.name_of(index)} is a scalar, it must be -1")
    return node.target(index) if node.within(index, 0, 1) else None


def _rows(node: Operands, index: int) -> tuple[Size, Dims | None]:
    dims = node.within(index, 1)
    return (dims[0], dims[1:]) if dims else (Unknown(), None)


@shape_rule("EmptyTensorList")
def empty(node: Operands) -> Fact:
    return _List(_element_shape(node, 0), 0).handle


@shape_rule("TensorListReserve")
def reserve(node: Operands) -> Fact:
    return _List(_element_shape(node, 0), node.size(1)).handle


@shape_rule("TensorListFromTensor")
def from_tensor(node: Operands) -> Fact:
    length, item = _rows(node, 0)
    return _List(_element_shape(node, 1), length).with_item(item).handle


@shape_rule("TensorListScatter", "TensorListScatterV2")
def scatter(node: Operands) -> Fact:
    return _List(_element_shape(node, 2), Unknown()).with_item(_rows(node, 0)[1]).handle


@shape_rule("TensorListSplit")
def split(node: Operands) -> Fact:
    item = _rows(node, 0)[1]
    items = _List(_element_shape(node, 1), _rows(node, 2)[0])
    return items.with_item(None if item is None else (Unknown(), *item)).handle


@shape_rule("TensorListScatterIntoExistingList")
def scatter_into(node: Operands) -> Fact:
    return _List.of(node.inputs[0]).with_item(_rows(node, 1)[1])._replace(length=Unknown()).handle


@shape_rule("TensorListSetItem")
def set_item(node: Operands) -> Fact:
    items = _List.of(node.inputs[0]).with_item(node.dims(2))
    may_grow = node.flag("resize_if_index_out_of_bounds")
    return (items._replace(length=Unknown()) if may_grow else items).handle


@shape_rule("TensorListPushBack")
def push_back(node: Operands) -> Fact:
    items = _List.of(node.inputs[0]).with_item(node.dims(1))
    return items._replace(length=items.length + 1).handle


@shape_rule("TensorListPopBack")
def pop_back(node: Operands) -> list[Fact]:
    items = _List.of(node.inputs[0])
    shorter = items._replace(length=items.length - 1 if items.length != 0 else 0)
    return [shorter.handle, Fact(items.item(_element_shape(node, 1)))]


@shape_rule("TensorListResize")
def resize(node: Operands) -> Fact:
    return _List.of(node.inputs[0])._replace(length=node.size(1)).handle


@shape_rule("TensorListGetItem")
def get_item(node: Operands) -> Fact:
    return Fact(_List.of(node.inputs[0]).item(_element_shape(node, 2)))


@shape_rule("TensorListStack")
def stack(node: Operands) -> Fact:
    items, count = _List.of(node.inputs[0]), node.integer("num_elements")
    return items.stacked(items.length if count < 0 else count, _element_shape(node, 1))


@shape_rule("TensorListGather")
def gather(node: Operands) -> Fact:
    return _List.of(node.inputs[0]).stacked(_rows(node, 1)[0], _element_shape(node, 2))


@shape_rule("TensorListConcat", "TensorListConcatV2")
def concat(node: Operands) -> list[Fact]:
    items = _List.of(node.inputs[0])
    is_first = node.op == "TensorListConcat"
    item = items.item(node.shape("element_shape") if is_first else _element_shape(node, 1))
    joined = shaped(item[0] * items.length, *item[1:]) if item else UNKNOWN
    return [joined, shaped(items.length)]


@shape_rule("TensorListLength")
def length(node: Operands) -> Fact:
    return Fact((), (_List.of(node.inputs[0]).length,))


def _every_version(stem: str) -> tuple[str, ...]:
    return stem, f"{stem}V2", f"{stem}V3"


@shape_rule(*_every_version("TensorArray"))
def array(node: Operands) -> list[Fact]:
    node.scalars(0)
    size = Unknown() if node.flag("dynamic_size") else node.size(0)
    handle = _List(node.shape("element_shape"), size).handle._replace(dims=(2,))
    return [handle, FIRST_FLOW] if node.op.endswith("V3") else [handle]


def _array(node: Operands) -> _List:
    """The array as it is at the node's `flow_in`, which is its last input."""
    node.ranked(0, 1)
    node.scalars(-1)
    handle, flow = node.inputs[0], node.inputs[-1]
    # The oldest arrays start with a constant for a flow.
    held = FIRST_FLOW.held if flow.value else flow.held
    return _List.of(handle)._replace(written=held[0] if handle.held and len(held) == 1 else UNKNOWN)


@shape_rule(*_every_version("TensorArrayWrite"))
def array_write(node: Operands) -> Fact:
    node.scalars(1)
    return Fact((), None, (_array(node).with_item(node.dims(2)).written,))


@shape_rule(*_every_version("TensorArrayScatter"))
def array_scatter(node: Operands) -> Fact:
    count, item = _rows(node, 2)
    same_dims(node.ranked(1, 1), (count,))
    return Fact((), None, (_array(node).with_item(item).written,))


@shape_rule("TensorArrayUnpack")
def array_unpack(node: Operands) -> Fact:
    return Fact((), None, (_array(node).with_item(_rows(node, 1)[1]).written,))


@shape_rule("TensorArrayPack")
def array_pack(node: Operands) -> Fact:
    return _array(node).stacked(_size_now(node), node.shape("element_shape"))


@shape_rule(*_every_version("TensorArrayRead"))
def array_read(node: Operands) -> Fact:
    node.scalars(1)
    return Fact(_array(node).item(None))


@shape_rule(*_every_version("TensorArrayGather"))
def array_gather(node: Operands) -> Fact:
    (count,) = node.ranked(1, 1)
    return _array(node).stacked(count, node.shape("element_shape"))


def _size_now(node: Operands) -> Size:
    """An array that grows has another size at each flow."""
    size = _array(node).length
    return size if isinstance(size, int) else Unknown()


@shape_rule(*_every_version("TensorArraySize"))
def array_size(node: Operands) -> Fact:
    return Fact((), (_size_now(node),))


@shape_rule("TensorArrayGradV3")
def array_gradient(node: Operands) -> list[Fact]:
    forward = _array(node)
    return [_List(forward.declared, forward.length).handle._replace(dims=(2,)), SCALAR]


@shape_rule("StackV2")
def new_stack(node: Operands) -> Fact:
    return shaped(2)


@shape_rule("StackPushV2")
def stack_push(node: Operands) -> Fact:
    return node.inputs[1]
