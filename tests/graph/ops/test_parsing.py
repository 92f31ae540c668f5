import numpy as np
import pytest

pytest.importorskip("tensorflow")
import tensorflow as tf
from rule_calls import faults
from shape_trials import Call, floats, ints, sizes


def texts(dims, text=b""):
    return np.full(dims, text, object)


def keys(prefix, count):
    return [f"{prefix}{number}".encode() for number in range(count)]


def key_vector(prefix, count):
    return np.array(keys(prefix, count), bytes)


def key_list(prefix, count):
    return [texts((), key) for key in keys(prefix, count)]


def example(random, op):
    sparse, dense, ragged = (random.randint(1, 2) for _ in range(3))
    shapes = [sizes(random, 0, 2) for _ in range(dense)]
    inputs = {"dense_defaults": [floats(*dims) for dims in shapes]}
    attrs = {"sparse_types": [tf.int64] * sparse, "dense_shapes": shapes}
    if op == "ParseSingleExample":
        attrs |= {
            "num_sparse": sparse,
            "sparse_keys": keys("s", sparse),
            "dense_keys": keys("d", dense),
        }
        return Call(inputs | {"serialized": texts(())}, attrs)
    batch = sizes(random, 1 if op == "ParseExample" else 0, 1)
    make = key_list if op == "ParseExample" else key_vector
    inputs |= {
        "serialized": texts(batch),
        "names": texts(batch),
        "sparse_keys": make("s", sparse),
        "dense_keys": make("d", dense),
    }
    if op == "ParseExampleV2":
        inputs["ragged_keys"] = key_vector("r", ragged)
        attrs |= {
            "num_sparse": sparse,
            "ragged_value_types": [tf.float32] * ragged,
            "ragged_split_types": [tf.int64] * ragged,
        }
    return Call(inputs, attrs)


def sequence(random, op, ragged=0):
    is_single, is_new = op == "ParseSingleSequenceExample", op.endswith("V2")
    batch = [] if is_single else sizes(random, 0 if is_new else 1, 1)
    shape = sizes(random, 0, 2)
    inputs = {
        "serialized": texts(batch),
        "debug_name": texts(batch),
        "context_dense_defaults": [floats(*shape)],
    }
    attrs = {
        "context_dense_shapes": [shape],
        "feature_list_dense_shapes": [sizes(random, 0, 2)],
        "feature_list_dense_types": [tf.float32],
    }
    for group in ("context", "feature_list"):
        attrs[f"{group}_sparse_types"] = [tf.int64]
        for kind in ("sparse", "dense"):
            name = f"{group}_{kind}"
            if is_single or is_new:
                inputs[f"{name}_keys"] = (key_list if is_single else key_vector)(name, 1)
            else:
                attrs[f"{name}_keys"] = keys(name, 1)
            if not is_single and (is_new, name) != (True, "context_dense"):
                attrs[f"N{name}"] = 1
        if is_new:
            inputs[f"{group}_ragged_keys"] = key_vector(group, ragged)
            attrs |= {
                f"{group}_ragged_value_types": [tf.float32] * ragged,
                f"{group}_ragged_split_types": [tf.int64] * ragged,
            }
    missing = "feature_list_dense_missing_assumed_empty"
    if is_single or is_new:
        inputs[missing] = np.array([True]) if is_new else key_vector("feature_list_dense", 1)
    else:
        attrs[missing] = keys("feature_list_dense", 1)
    return Call(inputs, attrs)


def csv(random, op):
    defaults = [floats(*random.choice([[], [0], [1]])) for _ in range(2)]
    return Call({"records": texts(sizes(random), b"1,2"), "record_defaults": defaults})


def padded(random, op):
    inputs = {
        "input_bytes": texts(sizes(random), b"abcd"),
        "fixed_length": ints(random.choice([8, 16])),
    }
    return Call(inputs, {"out_type": random.choice([tf.uint8, tf.int16, tf.int32, tf.float64])})


def proto(random, op):
    names = ["size", "name"][: random.randint(1, 2)]
    attrs = {"message_type": "tensorflow.TensorShapeProto.Dim", "field_names": names}
    return Call(
        {"bytes": texts(sizes(random))},
        attrs | {"output_types": [tf.int64, tf.string][: len(names)]},
    )


def tensor(random, op):
    serialized = tf.make_tensor_proto(floats(*sizes(random))).SerializeToString()
    return Call({"serialized": np.array(serialized, object)}, {"out_type": tf.float32})


CALLS = {
    **dict.fromkeys(("ParseExample", "ParseExampleV2", "ParseSingleExample"), example),
    **dict.fromkeys(
        ("ParseSequenceExample", "ParseSequenceExampleV2", "ParseSingleSequenceExample"), sequence
    ),
    "DecodeCSV": csv,
    "DecodePaddedRaw": padded,
    "DecodeProtoV2": proto,
    "ParseTensor": tensor,
}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []


def test_ragged_sequences_are_never_given_a_wrong_shape():
    """TensorFlow's own inference is wrong for a single sequence, so we may know less."""
    assert faults("ParseSequenceExampleV2", lambda *given: sequence(*given, 1), "^less known") == []
