"""The rules of ops that take a handle or a reference, which can't be called with plain arrays."""

import pytest

pytest.importorskip("tensorflow")
import tensorflow as tf
from analysed import analysis_of
from maintain.shape_checks import wrong_inferences
from rule_calls import operands, operands_of, outputs_of

from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, MisfitError, dims_of
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.values import Shape

raw = tf.raw_ops


def inputs_of(name):
    """Patterns of inputs that mostly fit."""
    if "Scatter" in name:
        held = "@" if name.startswith("Resource") else ""
        return f"{held}[?,*a] [*b{',1' if 'Nd' in name else ''}] [*b,*a]"
    known = {"grad": "[b,*a]", "indices": "[b]"}
    args = bundled.op(name).inputs
    return " ".join("[c,*a]" if arg.is_ref else known.get(arg.name, "[]") for arg in args)


UPDATES = ("SparseApply", "Scatter", "ResourceScatter")
CSV = "[?] [] [] [] [] [] [] [?] [1]+"
INPUTS = {
    **{
        name: inputs_of(name)
        for name in bundled.names()
        if name.startswith(UPDATES) and name not in ("ScatterNd", "ScatterNdNonAliasingAdd")
    },
    **dict.fromkeys(("IteratorGetNext", "IteratorGetNextSync", "OptionalGetValue"), "[]"),
    **dict.fromkeys(("DatasetToSingleElement", "UncompressElement", "QueueDequeueV2"), "[]"),
    **dict.fromkeys(("GetElementAtIndex", "GenerateVocabRemapping", "QueueDequeueUpToV2"), "[] []"),
    **dict.fromkeys(("CSVDataset", "ExperimentalCSVDataset"), CSV),
    **dict.fromkeys(("SaveV2", "SaveSlices"), "[] [2] [2] [*]+"),
    **dict.fromkeys(("PyFunc", "EagerPyFunc", "StringFormat"), "[*]+"),
    "CSVDatasetV2": f"{CSV} [?]",
    "Save": "[] [2] [*]+",
    "LoadAndRemapMatrix": "[] [] [?] [?] [?]",
    "MultiDeviceIteratorGetNextFromShard": "[] [] []",
    "ReduceDataset": "[] [*]+ [*]+",
    "LookupTableFindV2": "[] [*] []",
    "MutableDenseHashTableV2": "[*a]<2 [*a]<2",
    "AnonymousMutableDenseHashTable": "[*a]<2 [*a]<2",
    "MutableDenseHashTable": "[*]<2",
    "RandomIndexShuffle": "[~a]<2 [~a,3]<3 [~a]<2",
    "RaggedTensorToVariant": "[?]+ [?,*]",
    "RaggedTensorFromVariant": "[*]<3",
    "Substr": "[~a] [*a] [*a]",
}


@pytest.mark.parametrize("op", INPUTS)
def test_the_rule_agrees_with_the_shape_function(op):
    found = wrong_inferences(bundled.op(op), f"{INPUTS[op]} ->", 0, 100, shape_rule.by_op[op])
    assert list(found) == []


def inferred(operation):
    """Our facts of a node's outputs, following its inputs back."""
    if operation.type not in shape_rule.by_op:
        return [UNKNOWN] * len(operation.outputs)
    inputs = [inferred(it.op)[it.value_index] for it in operation.inputs]
    return outputs_of(operands_of(operation, inputs))


def our_shapes(tensors):
    return [fact.shape.dims for fact in inferred(tensors[0].op)]


def real_shapes(first, tensors):
    with tf.compat.v1.Session() as session:
        session.run(first)
        return [array.shape for array in session.run(tensors)]


@pytest.fixture
def graph():
    with tf.Graph().as_default():
        yield


@pytest.mark.parametrize("version", ["", "V2"])
@pytest.mark.parametrize("kind", ["FIFO", "PaddingFIFO", "Priority", "RandomShuffle"])
def test_a_queue_gives_the_shapes_that_it_declares(graph, kind, version):
    def op(name):
        return getattr(raw, name + version)

    handle = op(f"{kind}Queue")(component_types=[tf.float32], shapes=[[3]])
    parts = [tf.ones([9], tf.int64)] if kind == "Priority" else []
    parts.append(tf.ones([9, 3]))
    fill = op("QueueEnqueueMany")(handle=handle, components=parts)
    named = {"handle": handle, "component_types": [part.dtype for part in parts]}
    for taken in op("QueueDequeue")(**named), op("QueueDequeueMany")(n=2, **named):
        assert our_shapes(taken) == real_shapes(fill, taken)
    assert our_shapes(op("QueueDequeueUpTo")(n=2, **named))[-1] == (-1, 3)


def test_two_elements_of_a_padding_queue_may_differ_in_size(graph):
    handle = raw.PaddingFIFOQueueV2(component_types=[tf.float32], shapes=[[None]])
    node = operands("QueueDequeueV2", *inferred(handle.op), component_types=(0,))
    assert outputs_of(node) != outputs_of(node)


@pytest.mark.parametrize(
    ("op", "key", "value"),
    [
        ("MutableHashTable", [], []),
        ("MutableHashTableV2", [], []),
        ("AnonymousMutableHashTable", [], []),
        ("MutableHashTableOfTensorsV2", [], [4]),
        ("MutableDenseHashTableV2", [], []),
        ("MutableDenseHashTableV2", [3], [4]),
    ],
)
def test_a_lookup_gives_a_value_for_each_key(graph, op, key, value):
    def longs(number, dims):
        return tf.constant(number, tf.int64, dims)

    named = {"value_shape": value} if "Tensors" in op or "Dense" in op else {}
    if "Dense" in op:
        named |= {"empty_key": longs(-1, key), "deleted_key": longs(-2, key)}
    else:
        named["key_dtype"] = tf.int64
    table = getattr(raw, op)(value_dtype=tf.int64, **named)
    find = raw.LookupTableFind if op == "MutableHashTable" else raw.LookupTableFindV2
    found = [find(table_handle=table, keys=longs(1, [2, *key]), default_value=longs(0, value))]
    assert our_shapes(found) == real_shapes([], found) == [(2, *value)]


def test_a_restored_slice_has_the_shape_that_tensorflow_gives(graph):
    specs = ["10 4 0,5:-", "", "7 2,3", "2 3 4 -:1,2:-"]
    restored = raw.RestoreV2(
        prefix="p", tensor_names=[*"abcd"], shape_and_slices=specs, dtypes=[tf.float32] * 4
    )
    facts = analysis_of(restored[0].graph.as_graph_def()).shapes.main.outputs["RestoreV2"]
    ours = [fact.dims for fact in facts]
    assert ours == [None if it.shape.rank is None else tuple(it.shape) for it in restored]
    assert ours[0] == (5, 4)


def test_a_restore_must_have_a_slice_for_each_output(graph):
    named = {"prefix": "p", "tensor_names": ["a", "b"], "shape_and_slices": ["", ""]}
    restored = raw.RestoreV2(**named, dtypes=[tf.float32] * 2)
    assert inferred(restored[0].op) == [UNKNOWN] * 2
    with pytest.raises(ValueError, match="doesn't match"):
        raw.RestoreV2(**named, dtypes=[tf.float32])
    with pytest.raises(MisfitError, match="2 and 1"):
        outputs_of(operands("RestoreV2", (), (2,), (2,), dtypes=(0,)))


def test_boosted_trees_give_logits_for_each_example(graph):
    """Not tried on random nodes, as a scalar feature crashes TensorFlow."""

    def predict(*shapes):
        return raw.BoostedTreesPredict(
            tree_ensemble_handle=tf.compat.v1.placeholder(tf.resource, []),
            bucketized_features=[tf.compat.v1.placeholder(tf.int32, dims) for dims in shapes],
            logits_dimension=3,
        )

    for shapes in ([5], [5]), ([None, 2], [5, 2]), ([5], [4]), ([5, 2], [5, 1]), ([5, 2, 1],):
        features = (dims_of(Shape(tuple(it or -1 for it in dims))) for dims in shapes)
        node = operands("BoostedTreesPredict", (), *features, logits_dimension=3)
        try:
            expected = tuple(predict(*shapes).shape)
        except ValueError:
            with pytest.raises(MisfitError):
                outputs_of(node)
        else:
            assert outputs_of(node)[0].dims == expected
