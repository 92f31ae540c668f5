from math import prod

import pytest

pytest.importorskip("tensorflow")
import numpy as np
import tensorflow as tf
from rule_calls import (
    Makers,
    axis_of,
    broadcastable,
    call_of,
    changed,
    faults,
    numbers,
    operands,
    ops_of,
    outputs_of,
)
from shape_trials import applied, false_claims, floats, ints, sizes

from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError, shaped

CALLS = Makers()
#: TensorFlow takes a hidden axis for the last one.
EXCUSED = r"^(less known|missed): SplitV.*value=None, held=\(\)\)\] \{"


@CALLS("Shape Size Rank DeepCopy GuaranteeConst ZerosLike OnesLike Where")
def one_input(random, op):
    dtypes = [np.int32, np.float32, bool]
    return call_of(
        op, numbers(random, sizes(random, op == "Where", 3), random.choice(dtypes), 0, 2)
    )


@CALLS("ShapeN")
def several(random, op):
    return call_of(op, [floats(*sizes(random)) for _ in range(2)])


@CALLS("EnsureShape")
def ensure_shape(random, op):
    dims = sizes(random)
    return call_of(
        op, numbers(random, dims), shape=tf.TensorShape([random.choice([it, None]) for it in dims])
    )


@CALLS("Reshape")
def reshape(random, op):
    dims = [random.choice([0, *[size] * 12]) for size in sizes(random)]
    mixed, cut = random.sample(dims, len(dims)), random.randint(0, len(dims))
    new = [prod(mixed[:cut]), *mixed[cut:]]
    if all(new) and random.random() < 0.6:
        new[random.randrange(len(new))] = -1
    return call_of(op, numbers(random, dims), ints(new))


@CALLS("ExpandDims")
def expand_dims(random, op):
    dims = sizes(random)
    return call_of(op, numbers(random, dims), ints(axis_of(random, len(dims) + 1)))


@CALLS("Squeeze")
def squeeze(random, op):
    dims = [random.choice([1, size]) for size in sizes(random)]
    axes = [i - random.choice([0, len(dims)]) for i, size in enumerate(dims) if size == 1]
    return call_of(op, numbers(random, dims), squeeze_dims=axes[: random.randint(0, 2)])


@CALLS("Transpose ConjugateTranspose")
def transpose(random, op):
    dims = sizes(random)
    return call_of(op, numbers(random, dims), ints(random.sample(range(len(dims)), len(dims))))


@CALLS("InvertPermutation")
def permutation(random, op):
    count = random.randint(0, 5)
    return call_of(op, ints(random.sample(range(count), count)))


@CALLS("Bitcast")
def bitcast(random, op):
    return call_of(
        op, floats(*sizes(random), 2), type=random.choice([tf.uint8, tf.int32, tf.int64])
    )


@CALLS("BroadcastTo")
def broadcast_to(random, op):
    dims = sizes(random)
    return call_of(op, numbers(random, broadcastable(random, dims)), ints(dims))


@CALLS("BroadcastArgs BroadcastGradientArgs")
def two_shapes(random, op):
    dims = sizes(random)
    return call_of(op, ints(broadcastable(random, dims)), ints(broadcastable(random, dims)))


@CALLS("Pack")
def pack(random, op):
    dims = sizes(random, 0, 3)
    parts = [numbers(random, dims) for _ in range(random.randint(1, 3))]
    return call_of(op, parts, axis=axis_of(random, len(dims) + 1))


@CALLS("Unpack")
def unpack(random, op):
    dims = sizes(random, 1, 3)
    axis = axis_of(random, len(dims))
    return call_of(op, numbers(random, dims), axis=axis, num=dims[axis])


@CALLS("Concat ConcatV2 ConcatOffset")
def concat(random, op):
    dims = sizes(random, 1, 3)
    axis = axis_of(random, len(dims))
    shapes = [changed(dims, axis, random.randint(0, 3)) for _ in range(random.randint(2, 3))]
    parts = [ints(it) if op == "ConcatOffset" else numbers(random, it) for it in shapes]
    return call_of(op, parts, ints(axis)) if op == "ConcatV2" else call_of(op, ints(axis), parts)


@CALLS("ParallelConcat")
def parallel_concat(random, op):
    dims = sizes(random, 0, 2)
    return call_of(op, [floats(1, *dims), floats(1, *dims)], shape=[2, *dims], runs=False)


@CALLS("Split SplitV")
def split(random, op):
    dims, count = sizes(random, 1, 3), random.randint(1, 3)
    axis, lengths = axis_of(random, len(dims)), sizes(random, count, count)
    if op == "Split":
        whole = numbers(random, changed(dims, axis, count * lengths[0]))
        return call_of(op, ints(axis), whole, num_split=count)
    whole = numbers(random, changed(dims, axis, sum(lengths)))
    if count > 1 and random.random() < 0.5:
        lengths[random.randrange(count)] = -1
    return call_of(op, whole, ints(lengths), ints(axis), num_split=count)


@CALLS("DynamicPartition")
def partition(random, op):
    dims = sizes(random, 0, 2)
    parts = numbers(random, dims, least=0, most=2)
    return call_of(op, floats(*dims, *sizes(random, 0, 2)), parts, num_partitions=3)


@CALLS("DynamicStitch ParallelDynamicStitch")
def stitch(random, op):
    rest, count = sizes(random, 0, 1), random.randint(1, 5)
    places = [ints(range(count)), numbers(random, sizes(random, 0, 2), least=0, most=count - 1)]
    return call_of(op, places, [numbers(random, [*it.shape, *rest]) for it in places])


@CALLS("Slice")
def block(random, op):
    dims = sizes(random, 1, 3)
    begin = [random.randint(0, size) for size in dims]
    size = [random.randint(-1, whole - at) for whole, at in zip(dims, begin, strict=True)]
    return call_of(op, numbers(random, dims), ints(begin), ints(size))


@CALLS("StridedSlice StridedSliceGrad TensorStridedSliceUpdate")
def strided_slice(random, op):
    dims = sizes(random, 1, 4)

    def index(size):
        bounds = [random.choice([None, 0, random.randint(-6, 6)]) for _ in range(2)]
        span = slice(*bounds, random.choice([1, 1, 2, -1, -2]))
        return random.choice([span, span, axis_of(random, size)])

    key, start = [*map(index, dims)], random.randint(0, len(dims))
    if random.random() < 0.5:
        key[start : random.randint(start, len(dims))] = [...]
    else:
        del key[max(start, 1) :]
    for _ in range(random.randint(0, 2)):
        key.insert(random.randint(0, len(key)), None)
    spans = [
        it if type(it) is slice else slice(it, it + 1, 1) if type(it) is int else slice(0, 0, 1)
        for it in key
    ]
    bounds = [ints([getattr(it, part) or 0 for it in spans]) for part in ("start", "stop", "step")]
    flags = {
        "begin_mask": [it.start is None for it in spans],
        "end_mask": [it.stop is None for it in spans],
        "ellipsis_mask": [it is ... for it in key],
        "new_axis_mask": [it is None for it in key],
        "shrink_axis_mask": [type(it) is int for it in key],
    }
    masks = {name: sum(bit << i for i, bit in enumerate(bits)) for name, bits in flags.items()}
    whole = numbers(random, dims)
    first = ints(dims) if op == "StridedSliceGrad" else whole
    return call_of(op, first, *bounds, ints(whole[tuple(key)]), **masks)


@CALLS("Reverse ReverseV2")
def reverse(random, op):
    dims = sizes(random, 1, 3)
    flags = numbers(random, [len(dims)], bool, 0, 1)
    axes = [axis - random.choice([0, len(dims)]) for axis in np.flatnonzero(flags)]
    return call_of(op, numbers(random, dims), flags if op == "Reverse" else ints(axes))


@CALLS("ReverseSequence")
def reverse_sequence(random, op):
    dims = sizes(random, 2, 4)
    along, batch = random.sample(range(len(dims)), 2)
    return call_of(op, floats(*dims), ints([1] * dims[batch]), seq_dim=along, batch_dim=batch)


@CALLS("Roll")
def roll(random, op):
    listed = sizes(random, 0, 1)
    return call_of(op, floats(*sizes(random, 1)), numbers(random, listed), ints(np.zeros(listed)))


@CALLS("Gather GatherV2")
def gather(random, op):
    dims = sizes(random, 1, 3)
    axis = 0 if op == "Gather" else random.randrange(len(dims))
    batch = random.choice([0, random.randint(0, axis)])
    indices = numbers(random, dims[:batch] + sizes(random, 0, 2), least=0, most=dims[axis] - 1)
    attrs = {} if op == "Gather" else {"batch_dims": batch}
    return call_of(
        op, numbers(random, dims), indices, ints(axis - random.choice([0, len(dims)])), **attrs
    )


@CALLS(
    "GatherNd ScatterNd ScatterNdNonAliasingAdd TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin"
)
def by_nd_index(random, op):
    dims, outer = sizes(random, 1, 3), sizes(random, 1, 2)
    depth = random.randint(1, len(dims))
    indices, updates = ints(np.zeros([*outer, depth])), floats(*outer, *dims[depth:])
    if op == "ScatterNd":
        return call_of(op, indices, updates, ints(dims))
    return call_of(op, floats(*dims), indices, updates)


@CALLS("InplaceUpdate InplaceAdd InplaceSub")
def update_rows(random, op):
    dims = sizes(random, 1, 3)
    return call_of(op, floats(*dims), ints([0]), floats(1, *dims[1:]))


@CALLS("ListDiff Unique UniqueWithCounts")
def vectors(random, op):
    return call_of(op, numbers(random, sizes(random, 1, 1)), numbers(random, sizes(random, 1, 1)))


@CALLS("UniqueV2 UniqueWithCountsV2")
def unique_along(random, op):
    dims = sizes(random, 1, 3)
    axes = [] if len(dims) == 1 and random.random() < 0.5 else [axis_of(random, len(dims))]
    return call_of(op, numbers(random, dims), ints(axes))


@CALLS("UnravelIndex")
def unravel_index(random, op):
    return call_of(op, ints(np.zeros(sizes(random, 0, 1))), ints(sizes(random, 1)))


@CALLS("LowerBound UpperBound")
def search_sorted(random, op):
    rows, columns, count = sizes(random, 3, 3)
    return call_of(op, floats(rows, columns), floats(rows, count))


@CALLS("EditDistance")
def edit_distance(random, op):
    rank = random.randint(2, 3)
    sparse = [
        (ints([[0] * rank], np.int64), ints([1]), ints(sizes(random, rank, rank), np.int64))
        for _ in range(2)
    ]
    return call_of(op, *sparse[0], *sparse[1])


@CALLS("Fill Empty")
def fill(random, op):
    attrs = {"dtype": tf.float32} if op == "Empty" else {}
    return call_of(op, ints(sizes(random)), numbers(random, []), **attrs)


@CALLS("OneHot")
def one_hot(random, op):
    dims, depth = sizes(random, 0, 3), ints(random.randint(1, 5))
    return call_of(
        op, numbers(random, dims), depth, floats(), floats(), axis=random.randint(-1, len(dims))
    )


@CALLS("Range")
def number_range(random, op):
    start, step = random.randint(-5, 5), random.choice([1, 1, 2, 3, -1, -3])
    limit = start + random.randint(0, 9) * np.sign(step)
    scale, dtype = random.choice([(1, np.int32), (1, np.int64), (0.25, np.float32)])
    return call_of(op, *[np.array(it * scale, dtype) for it in (start, limit, step)])


@CALLS("LinSpace")
def evenly_spaced(random, op):
    return call_of(op, floats(), floats(), ints(random.randint(1, 5)))


@CALLS("SobolSample")
def sobol_sample(random, op):
    return call_of(op, *map(ints, sizes(random, 3, 3)))


@CALLS("Fingerprint")
def fingerprint(random, op):
    return call_of(op, floats(*sizes(random, 1)), np.array(b"farmhash64", object))


@CALLS("Pad PadV2 MirrorPad MirrorPadGrad")
def pad(random, op):
    dims = sizes(random, 1, 3)
    widths = numbers(random, [len(dims), 2], least=0, most=1)
    dims = [size + 2 for size in dims] if op == "MirrorPadGrad" else dims
    attrs = {"mode": "SYMMETRIC"} if "Mirror" in op else {}
    return call_of(op, numbers(random, dims), widths, ints(7), **attrs)


@CALLS("Tile")
def tile(random, op):
    dims = sizes(random, 0, 3)
    return call_of(op, numbers(random, dims), numbers(random, [len(dims)], least=0, most=3))


@CALLS("TileGrad")
def tile_gradient(random, op):
    dims = sizes(random, 1, 3)
    multiples = numbers(random, [len(dims)], least=1, most=3)
    return call_of(
        op, floats(*(multiples * dims)), multiples, runs=False
    )  # Its kernel no longer starts.


def test_a_negative_number_of_sobol_axes_fails_only_when_run():
    inputs = [Fact((), (number,)) for number in (-7, 2, 0)]
    with pytest.raises(MisfitError, match="-7") as caught:
        outputs_of(operands("SobolSample", *inputs))
    assert caught.value.only_when_run


def test_the_gradient_of_a_tile_has_the_shape_that_was_tiled():
    tiled = tuple(tf.tile(floats(2, 5), [3, 2]).shape)
    assert outputs_of(operands("TileGrad", tiled, Fact((2,), (3, 2)))) == [shaped(2, 5)]


@CALLS("SpaceToBatch SpaceToBatchND BatchToSpace BatchToSpaceND")
def space_and_batch(random, op):
    is_nd = op.endswith("ND")
    block = sizes(random, 1, 2) if is_nd else [random.randint(2, 3)] * 2
    margins = numbers(random, [len(block), 2], least=0, most=1)
    batch, space = random.randint(1, 2), [random.randint(3, 4) for _ in block]
    if op.startswith("Space"):
        space = np.multiply(space, block) - margins.sum(1)
    else:
        batch *= prod(block)
    whole = floats(batch, *space, *sizes(random, not is_nd, 1))
    return (
        call_of(op, whole, ints(block), margins)
        if is_nd
        else call_of(op, whole, margins, block_size=block[0])
    )


@CALLS("SpaceToDepth DepthToSpace")
def space_and_depth(random, op):
    block, layout = random.randint(2, 3), random.choice(["NHWC", "NHWC", "NCHW", "NCHW_VECT_C"])
    scales = {"H": block, "W": block} if op == "SpaceToDepth" else {"C": block**2}
    dims = [random.randint(1, 3) * scales.get(letter, 1) for letter in layout[:4]]
    whole = floats(*dims, *([4] if "VECT" in layout else []))
    return call_of(op, whole, block_size=block, data_format=layout, runs=layout == "NHWC")


#: These take a variable, which a trial can't make.
ON_VARIABLES = {
    "ResourceGather": lambda table, ids: tf.raw_ops.ResourceGather(
        resource=table, indices=ids, dtype=tf.float32, batch_dims=1
    ),
    "ResourceGatherNd": lambda table, ids: tf.raw_ops.ResourceGatherNd(
        resource=table, indices=ids, dtype=tf.float32
    ),
    "StridedSliceAssign": lambda table, ids: tf.raw_ops.StridedSliceAssign(
        ref=table, begin=[0], end=[1], strides=[1], value=floats(1, 7, 5)
    ),
}


@pytest.mark.parametrize("op", ON_VARIABLES)
def test_a_rule_on_a_variable_agrees_with_tensorflow(op):
    with tf.Graph().as_default():
        is_handle, value = op.startswith("Resource"), shaped(3, 7, 5)
        make = tf.raw_ops.VarHandleOp if is_handle else tf.raw_ops.VariableV2
        made = ON_VARIABLES[op](
            make(dtype=tf.float32, shape=value.dims), tf.zeros([3, 2], tf.int32)
        )
    table = Fact((), held=(value,)) if is_handle else value
    assert applied(made.op, [table, shaped(3, 2)]) == [shaped(*made.shape)]


def test_every_rule_is_tried():
    assert set(CALLS) | set(ON_VARIABLES) == ops_of("arrays")


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op], EXCUSED) == []


#: TensorFlow can't run these on a CPU.
NEVER_RUN = ("ParallelConcat", "TileGrad")


@pytest.mark.parametrize("op", [op for op in CALLS if op not in NEVER_RUN])
def test_partly_known_inputs_give_nothing_false(op):
    assert false_claims(op, CALLS[op], 8) == []
