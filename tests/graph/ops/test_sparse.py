import numpy as np
import pytest

pytest.importorskip("tensorflow")
from rule_calls import cost_of, faults, operands
from shape_trials import Call, floats, ints, sizes


def longs(values):
    return ints(values, np.int64)


def sparse(random, dims, names, dtype=np.float32):
    is_present = np.reshape([random.random() < 0.5 for _ in range(np.prod(dims))], dims)
    is_present.flat[0] = True
    indices = np.argwhere(is_present)
    return dict(
        zip(names.split(), (indices, np.ones(len(indices), dtype), longs(dims)), strict=True)
    )


def fill(random, op):
    return Call(
        sparse(random, sizes(random, 1, 3), "indices values dense_shape")
        | {"default_value": floats()}
    )


def concat(random, op):
    dims = sizes(random, 1, 3)
    parts = [sparse(random, dims, "indices values shapes") for _ in range(random.randint(2, 3))]
    return Call({name: [part[name] for part in parts] for name in parts[0]}, {"concat_dim": 0})


def sliced(random, op):
    dims = sizes(random, 1, 3)
    return Call(
        sparse(random, dims, "indices values shape")
        | {"start": longs([0] * len(dims)), "size": longs(dims)}
    )


def split(random, op):
    inputs = sparse(random, [4, *sizes(random, 0, 2)], "indices values shape")
    return Call(inputs | {"split_dim": longs(0)}, {"num_split": random.randint(1, 3)})


def matmul(random, op):
    rows, inner, columns = sizes(random, 3, 3)
    flips = [random.random() < 0.5, random.random() < 0.5]
    a, b = (
        ([inner, rows] if flips[0] else [rows, inner]),
        ([columns, inner] if flips[1] else [inner, columns]),
    )
    inputs = sparse(random, a, "a_indices a_values a_shape") | {"b": floats(*b)}
    return Call(inputs, {"adjoint_a": flips[0], "adjoint_b": flips[1]})


def sets(random, op):
    outer, inputs = sizes(random, 1, 2), {}
    for name, form in zip(("set1", "set2"), op.split("To"), strict=True):
        dims = [*outer, random.randint(1, 3)]
        if form.startswith("Dense"):
            inputs[name] = np.ones(dims, np.int32)
        else:
            inputs |= sparse(random, dims, f"{name}_indices {name}_values {name}_shape", np.int32)
    return Call(inputs, {"set_operation": "union"})


def splits(random, rank):
    """The vectors that cut a ragged tensor, and the number of its values."""
    vectors, rows = [], random.randint(1, 3)
    for _ in range(rank):
        vectors.append(longs(np.cumsum([0, *(random.randint(1, 2) for _ in range(rows))])))
        rows = int(vectors[-1][-1])
    return vectors, rows


def ranges(random, op):
    dims = sizes(random, 1, 1)
    return Call(
        {name: floats(*random.choice([dims, []])) for name in ("starts", "limits", "deltas")}
    )


def gather(random, op):
    (vectors, count), indices = splits(random, random.randint(1, 2)), sizes(random, 0, 2)
    inputs = {
        "params_nested_splits": vectors,
        "params_dense_values": floats(count, *sizes(random, 0, 2)),
        "indices": np.zeros(indices, np.int32),
    }
    return Call(inputs, {"OUTPUT_RAGGED_RANK": len(vectors) + len(indices) - 1})


def to_sparse(random, op):
    vectors, count = splits(random, random.randint(1, 2))
    return Call(
        {"rt_nested_splits": vectors, "rt_dense_values": floats(count, *sizes(random, 0, 2))}
    )


def to_dense(random, op):
    (vectors, count), inner = splits(random, random.randint(1, 2)), sizes(random, 0, 2)
    shape = [
        random.choice([-1, size]) for size in [*sizes(random, *[len(vectors) + 1] * 2), *inner]
    ]
    inputs = {"shape": longs(random.choice([-1, shape, shape])), "values": floats(count, *inner)}
    inputs |= {
        "default_value": floats(*random.choice([[], inner])),
        "row_partition_tensors": vectors,
    }
    kinds = ["ROW_SPLITS"] * len(vectors)
    if len(vectors) == 1 and random.random() < 0.5:
        kinds = ["FIRST_DIM_SIZE", "VALUE_ROWIDS"]
        inputs["row_partition_tensors"] = [longs(2), longs([0] * count)]
    return Call(inputs, {"row_partition_types": kinds})


CALLS = {
    "SparseFillEmptyRows": fill,
    "SparseConcat": concat,
    "SparseSlice": sliced,
    "SparseSplit": split,
    "SparseTensorDenseMatMul": matmul,
    **{
        f"{forms}SetOperation": sets
        for forms in ("DenseToDense", "DenseToSparse", "SparseToSparse")
    },
    "RaggedRange": ranges,
    "RaggedGather": gather,
    "RaggedTensorToSparse": to_sparse,
    "RaggedTensorToTensor": to_dense,
}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    # TensorFlow refuses a scalar shape that it can't compute, and we can't tell which those are.
    assert faults(op, CALLS[op], "unknown static value") == []


@pytest.mark.parametrize(("is_flipped", "expected"), [(False, 7 * 5), (True, 7 * 3)])
def test_a_sparse_product_costs_a_row_for_each_value(is_flipped, expected):
    node = operands("SparseTensorDenseMatMul", (7, 2), (7,), (2,), (3, 5), adjoint_b=is_flipped)
    assert cost_of(node) == expected
