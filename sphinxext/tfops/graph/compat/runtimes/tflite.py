"""What stops a model from converting to TensorFlow Lite, or needs Select TF ops."""

from collections.abc import Iterator, Sequence
from functools import partial

from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed, worst
from sphinxext.tfops.graph.compat.runtimes.tflite_fusions import is_fused
from sphinxext.tfops.graph.compat.runtimes.tflite_sizes import loses_channels, open_size_count
from sphinxext.tfops.graph.compat.runtimes.work import Work, sources_of
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.runtimes import tflite
from sphinxext.tfops.graph.shapes.facts import Dims
from sphinxext.tfops.graph.views.model import Block, Edge, Entry, View
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.runtimes import Standing, setting_case, support
from sphinxext.tfops.values import DType


def judge(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    work = Work(view, entries, partial(_can_fold, view))
    steps = _kept(work)
    table_reason = _why_tables_are_selected(view, steps)
    for entry in steps:
        has_constant_condition = len(_open_blocks(entry)) < len(entry.blocks)
        if has_constant_condition or is_fused(entry) or _picks_labels(entry):
            continue
        found = [as_probed("tflite", entry, work.is_constant), *_by_unprobed_types(entry)]
        if reason := table_reason if _is_of_table(entry) else _why_selected(work, entry):
            found.append(Judgement(entry, Standing.SELECT, reason))
        if entry.op == tflite.NEEDS_EQUAL_SHAPES and len({it.shape for it in entry.inputs}) > 1:
            found.append(Judgement(entry, Standing.REFUSED, "on tensors of different shapes"))
        if not bundled.op(entry.op) and not support("tflite").of(entry.op):
            found.append(Judgement(entry, Standing.REFUSED, "as a custom op"))
        yield worst(found)


def _can_fold(view: View, entry: Entry) -> bool:
    result = Edge(entry, 0)
    is_frozen = view.program.graph.format is not Format.SAVED_MODEL
    if entry.op == tflite.DEQUANTIZE and is_frozen and result.shape:
        return (result.shape.size or 0) <= tflite.MAX_DEQUANTIZED
    return result.dtype != "variant"


def _kept(work: Work) -> list[Entry]:
    """The steps that a result or an effect needs. An assertion is no effect."""
    owners: dict[Entry, Entry] = {}
    skipped: set[Entry] = set()
    # An owner comes before what is nested in it.
    for owner in work.entries:
        taken = () if owner in skipped else _open_blocks(owner)
        for block in owner.blocks:
            owners |= dict.fromkeys(block.entries, owner)
            skipped.update(() if block in taken else block.entries)

    def needed(entry: Entry) -> list[Entry]:
        if entry not in work.steps:
            return []
        returned = [edge for block in _open_blocks(entry) for _, edge in block.returns]
        return [owners.get(entry, entry), *(edge.source for edge in (*entry.inputs, *returned))]

    effects = filter(_has_effect, work.steps.keys() - skipped)
    kept = reach([*sources_of(work.view.outputs), *effects], needed)
    return [entry for entry in work.steps if entry in kept]


def _open_blocks(entry: Entry) -> Sequence[Block]:
    """Its bodies, less the branches that a constant rules out."""
    value = entry.inputs[0].fact.value if entry.op in traits.BRANCHES and entry.inputs else None
    if not value or not isinstance(value[0], int):
        return entry.blocks
    place = int(not value[0]) if entry.op in traits.IFS else value[0]
    return [entry.blocks[place]] if 0 <= place < len(entry.blocks) else entry.blocks[-1:]


def _has_effect(entry: Entry) -> bool:
    op = entry.wired.op if entry.wired else None
    if entry.blocks or entry.op == tflite.ASSERT or tflite.DISPENSABLE.fullmatch(entry.op):
        return False
    return op is None or op.is_stateful or any(arg.is_ref for arg in op.inputs)


def _picks_labels(entry: Entry) -> bool:
    if entry.op != tflite.GATHER or not entry.inputs:
        return False
    return entry.inputs[0].dtype == "string" and len(entry.inputs[0].fact.dims or ()) == 1


def _by_unprobed_types(entry: Entry) -> Iterator[Judgement]:
    fared = support("tflite").of(entry.op)
    for name, value in entry.wired.node.attrs.items() if entry.wired else ():
        if isinstance(value, DType) and setting_case(name, tflite.TELLING_TYPE) in fared:
            reason = f"with `{setting_case(name, value)}`"
            if value == tflite.NO_KERNELS_TYPE:
                yield Judgement(entry, Standing.SELECT, reason)
            elif value in tflite.UNPROBED_TYPES:
                yield Judgement(entry, Standing.UNKNOWN, reason)


def _is_of_table(entry: Entry) -> bool:
    is_use = entry.op in tflite.TABLE_USES and bool(entry.inputs)
    return (entry.inputs[0].source if is_use else entry).op == tflite.TABLE


def _why_tables_are_selected(view: View, steps: list[Entry]) -> str:
    """Why the model's tables need Select TF ops. Nothing if the built-in table serves."""
    outermost = set(view.main.entries)
    for entry in steps:
        if entry.wired and entry.op == tflite.TABLE:
            keys, values = map(entry.wired.attr, tflite.TABLE_TYPE_ATTRS)
            is_typed = isinstance(keys, DType) and isinstance(values, DType)
            if is_typed and (keys, values) not in tflite.TABLE_TYPES:
                return f"as a table maps {keys!s} to {values!s}"
        elif entry.inputs and (table := entry.inputs[0].source).op == tflite.TABLE:
            if entry.op not in tflite.TABLE_USES and not entry.blocks:
                return f"as `{entry.op}` uses a table"
            if entry not in outermost and table in outermost:
                return "as a table is used in a loop or a branch"
    return ""


def _why_selected(work: Work, entry: Entry) -> str:
    """Why a node needs Select TF ops though its probes didn't. Nothing if it is built in."""
    if not entry.wired or not entry.inputs:
        return ""
    op, dims = entry.op, entry.inputs[0].fact.dims
    if op in tflite.NEW_LISTS:
        return _why_list_is_selected(work, entry)
    if op == tflite.LIST_WRITE and entry.wired.attr(tflite.LIST_GROWS):
        return "on a list that grows"
    if op in tflite.TABLE_USES:
        return "on a table that isn't built in"
    if op == tflite.CAST:
        lacking = tflite.UNCAST_TYPES & {entry.inputs[0].dtype, Edge(entry, 0).dtype}
        return f"of {min(lacking)}" if lacking else ""
    if op == tflite.SHAPE_CHECK and Edge(entry, 0).fact.says_more_than(entry.inputs[0].fact):
        return "on a tensor of open size"
    is_channels_first = entry.wired.attr(tflite.LAYOUT) == tflite.CHANNELS_FIRST
    is_transposed = op == tflite.TRANSPOSED_CONVOLUTION
    if is_transposed and is_channels_first and not work.is_constant(entry.inputs[0]):
        return "with channels first and an open size"
    if op == traits.ASSIGN and entry.inputs[-1].dtype == "string":
        return "on a variable of strings"
    if op in tflite.ONLY_WITH:
        name, default = tflite.ONLY_WITH[op]
        if entry.wired.attr(name) != default:
            return f"where `{name}` is not the default"
    if op in tflite.NEED_SIZES and not all(_is_fixed(edge.fact.dims) for edge in entry.inputs):
        return "on a tensor of open size"
    if op in tflite.CONVOLUTIONS:
        axis = 1 if is_channels_first else 3
        if not _is_fixed(dims and dims[axis : axis + 1]):
            return "with an open number of channels"
        if not is_channels_first and loses_channels(work, entry.inputs[0]):
            return "after padding by a computed amount, which hides the number of channels"
    if op == tflite.SLICE and _needs_reshape(entry) and open_size_count(work, entry.inputs[0]) > 1:
        return "with a new axis, where the converter sees several open sizes"
    if most := tflite.MAX_RANKS.get(op):
        edges = (entry.inputs[0], Edge(entry, 0))
        if any(len(edge.fact.dims or ()) > most for edge in edges):
            return f"on more than {most} axes"
    return ""


def _needs_reshape(entry: Entry) -> bool:
    """The built-in slice adds axes itself only if it has no more indices than the input's rank."""
    assert entry.wired
    if not entry.wired.attr(tflite.NEW_AXES):
        return False
    rank = len(entry.inputs[0].fact.dims or ())
    counts = (count for begin in entry.inputs[1:2] for count in begin.fact.dims or ())
    has_more = any(isinstance(count, int) and count > rank for count in counts)
    return has_more or bool(entry.wired.attr(tflite.ELLIPSIS))


def _why_list_is_selected(work: Work, entry: Entry) -> str:
    assert entry.wired
    dtype = entry.wired.attr(tflite.LIST_TYPE)
    if isinstance(dtype, DType) and dtype not in tflite.LIST_TYPES:
        return f"for a list of {dtype}"
    stated = entry.inputs[0]
    if not work.is_constant(stated):
        return ""
    handles = [Edge(entry, 0)]
    for user in entry.consumers.get(0, ()):
        if user.op == tflite.LIST_WRITE and stated.fact.dims == ():
            return ""
        if user.op in traits.LOOPS:
            handles.append(Edge(user, user.inputs.index(handles[0])))
        else:
            handles.append(Edge(user, 0))
    # A list's fact holds the shape that was declared, its length, and the shape that was written.
    if any(_is_fixed(item.dims) for handle in handles for item in handle.fact.held[::2]):
        return ""
    return "for a list whose items have an open size, such as the batch's"


def _is_fixed(dims: Dims | None) -> bool:
    return dims is not None and all(isinstance(size, int) for size in dims)
