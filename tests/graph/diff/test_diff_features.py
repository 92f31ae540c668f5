"""Changes to what a record must hold, and to lookup tables. TensorFlow confirms each verdict."""

import pytest
from analysed import in_style
from compared import diff_of, printed, rows

tf = pytest.importorskip("tensorflow")

AGE = tf.io.FixedLenFeature([2], tf.float32)
OPTIONAL = tf.io.FixedLenFeature([2], tf.float32, [0.0, 0.0])
OLD = {"age": AGE, "bias": OPTIONAL}
NEW = {
    "renamed": {"years": AGE, "bias": OPTIONAL},
    "retyped": OLD | {"age": tf.io.FixedLenFeature([2], tf.int64)},
    "resized": OLD | {"age": tf.io.FixedLenFeature([3], tf.float32)},
    "required": OLD | {"bias": AGE},
    "new and required": OLD | {"height": AGE},
    "optional": OLD | {"age": OPTIONAL},
    "sparse": OLD | {"age": tf.io.VarLenFeature(tf.float32)},
    "ragged": OLD | {"age": tf.io.RaggedFeature(tf.float32)},
    "padded": OLD | {"age": tf.io.FixedLenSequenceFeature([], tf.float32, allow_missing=True)},
    "new and optional": OLD | {"height": OPTIONAL},
    "dropped": {"bias": OPTIONAL},
}


def parsing(features):
    def build(records):
        return tf.io.parse_example(records, features)["bias"]

    return in_style("functions", build, ([None], tf.string))


@pytest.mark.parametrize("name", NEW)
def test_a_feature_breaks_callers_if_their_records_fail(name):
    record = tf.train.Example()
    record.features.feature["age"].float_list.value[:] = [1, 2]
    try:
        tf.io.parse_example([record.SerializeToString()], NEW[name])
        fails = False
    except tf.errors.InvalidArgumentError:
        fails = True
    changes = diff_of(parsing(OLD), parsing(NEW[name])).changes
    assert [it.is_breaking for it in changes if it.what == "input"] == [fails]


def test_a_renamed_feature_is_named_unless_it_is_a_path():
    old = parsing(OLD)
    assert "feature 'age' is now feature 'years'" in printed(diff_of(old, parsing(NEW["renamed"])))
    text = printed(diff_of(old, parsing(OLD | {"/home/ada/data/age": AGE})))
    assert "name hidden" in text
    assert "ada" not in text


def looking_up(words, has_layers):
    with tf.Graph().as_default() as graph:
        with tf.name_scope("words"):
            entries = tf.lookup.KeyValueTensorInitializer(words, tf.range(len(words)))
            table = tf.lookup.StaticHashTable(entries, 0)
            ids = table.lookup(tf.compat.v1.placeholder(tf.string, [None]))
        if has_layers:
            with tf.name_scope("rows"):
                ids = tf.gather(tf.constant([[0.5, 1.5]] * 9), ids)
        tf.identity(ids, "output")
    return graph.as_graph_def()


@pytest.mark.parametrize("has_layers", [False, True])
@pytest.mark.parametrize(
    ("words", "said"), [(["oat", "rye"], "table keys changed"), (["rye", "oat", "a"], "size 2 → 3")]
)
def test_another_vocabulary_is_a_change_that_shows_no_word(words, said, has_layers):
    old, again, new = (looking_up(it, has_layers) for it in (["rye", "oat"], ["rye", "oat"], words))
    assert rows(diff_of(old, again)) == []
    text = printed(diff_of(old, new))
    assert said in text
    assert "rye" not in text
