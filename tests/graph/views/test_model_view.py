import re
import subprocess
import sys

import pytest
from projects import SMALL_GRAPH, node, node_names, rows, text_of

PLUMBING = {
    "SaveV2",
    "ReadVariableOp",
    "StatefulPartitionedCall",
    "PartitionedCall",
    "Identity",
    "Const",
}


def keras_model(kind):
    import keras
    from keras import layers

    keras.backend.clear_session()
    if kind == "cnn":
        stack = [layers.Conv2D(4, 3, 2), layers.BatchNormalization(), layers.MaxPool2D()]
        return keras.Sequential(
            [keras.Input((16, 16, 1)), *stack, layers.Flatten(), layers.Dense(3)]
        )
    if kind == "lstm":
        return keras.Sequential(
            [keras.Input((5,), dtype="int32"), layers.Embedding(9, 4), layers.LSTM(6)]
        )
    tokens = keras.Input((5, 8))
    mixed = layers.MultiHeadAttention(2, 4)(tokens, tokens)
    return keras.Model(tokens, layers.LayerNormalization()(mixed + tokens))


def ops_of(page):
    return {op.get_text() for op in page.select(".tf-node-op")}


@pytest.mark.parametrize(
    ("kind", "layers"),
    [
        ("cnn", {"Conv2D", "MaxPool", "MatMul"}),
        ("lstm", {"While", "MatMul", "Tanh"}),
        ("attention", {"Einsum", "Softmax"}),
    ],
)
def test_a_keras_model_opens_on_its_layers(project, tf, kind, layers):
    model = keras_model(kind)
    model.export(project.source / "model", verbose=False)
    page = project.graph("model")
    assert layers <= ops_of(page)
    assert not PLUMBING & ops_of(page)
    header = text_of(page.select_one(".tf-header"))
    assert f"size {model.count_params():,} parameters (" in header
    assert "the parameters are variables" in header
    counted = {text_of(op) for op in page.select(".tf-footer .tf-count code")}
    assert counted == ops_of(page)


def test_groups_weights_and_values_and_anchors_that_survive_an_export(project, tf):
    anchors = []
    for _ in range(2):
        keras_model("cnn").export(project.source / "model", verbose=False)
        page = project.graph("model", name="m")
        nodes = project.graph("model", name="m", view="nodes")
        anchors.append([one["id"] for both in (page, nodes) for one in both.select(".tf-node")])
    assert sorted(anchors[0]) == sorted(anchors[1])
    convolution = page.select_one(".tf-node:has(.tf-node-op:-soup-contains(Conv2D))")
    assert re.fullmatch(
        r"filter ← \S*conv2d/kernel float32\[3,3,1,4\] variable, 36 values", rows(convolution)[1]
    )
    assert "Here: height 2, width 2." in text_of(convolution)
    assert rows(convolution.find_parent(class_="tf-layer"), ".tf-cells") == [
        "conv2d Conv2D 3×3, stride 2, 4 filters [?,7,7,4] 40 1,764"
    ]


@pytest.fixture
def module(project, tf):
    class Module(tf.Module):
        def __init__(self):
            self.table = tf.lookup.StaticHashTable(
                tf.lookup.KeyValueTensorInitializer(["a"], [1]), -1
            )
            self.weight = tf.Variable(tf.ones([2, 2]), name="weight")
            self.calls = tf.Variable(0, name="calls")

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([None, 2])])
        def choose(self, keys, x):
            self.calls.assign_add(1)
            known = tf.reduce_sum(self.table.lookup(keys)) > 0
            return {"y": tf.cond(known, lambda: x @ self.weight, lambda: -x[:, ::-1])}

        @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
        def branch(self, index):
            return {
                "z": tf.switch_case(index, [lambda: index + 1, lambda: index * 2, lambda: -index])
            }

    saved = Module()
    signatures = {"serving_default": saved.choose, "branch": saved.branch}
    tf.saved_model.save(saved, str(project.source / "model/7"), signatures)
    (project.source / "model/3").mkdir()
    return "model"


def home_of(page, body):
    """The body itself, or the row that it names for its nodes."""
    link = None if body.select(".tf-node") else body.select_one("a[href^='#layer-']")
    return page.find(id=link["href"][1:]) if link else body


def test_branches_nest_and_side_effects_are_kept(project, module):
    page = project.graph(module)
    assert {"LookupTableFindV2", "AssignAddVariableOp", "If"} <= ops_of(page)
    assert not (PLUMBING | {"LookupTableImportV2"}) & ops_of(page)
    then, otherwise = page.select(".tf-function")
    assert rows(node(home_of(page, then), "cond/then/matmul"))[:2] == [
        "a ← serving_default_x float32[?,2]",
        "b ← weight float32[2,2] variable, 4 values",
    ]
    assert "Takes x[:, ::-1]" in text_of(otherwise)
    assert rows(page, ".tf-callable .tf-name")[:2] == ["serving_default", "branch"]
    page = project.graph(module, signature="branch")
    cases = [ops_of(home_of(page, case)) for case in page.select(".tf-function")]
    assert cases == [{"AddV2"}, {"Mul"}, {"Neg"}]


def test_the_signature_agrees_with_saved_model_cli(project, module):
    command = [sys.executable, "-m", "tensorflow.python.tools.saved_model_cli", "show", "--dir"]
    command += [
        project.source / "model/7",
        "--tag_set",
        "serve",
        "--signature_def",
        "serving_default",
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    pattern = r"puts\['(\w+)'\].*?dtype: DT_(\w+)\s+shape: \((.*?)\)\s+name: (\S+)"
    expected = [
        f"{key} {dtype.lower().replace('float', 'float32')}[{dims.replace('-1', '?').replace(' ', '')}] tensor {name}"
        for key, dtype, dims, name in re.findall(pattern, printed, re.S)
    ]
    page = project.graph(module)
    listed = page.select_one(".tf-callable").select(".tf-row:not(:has(.tf-name))")
    assert len(expected) == 3
    assert [text_of(row.contents[-1]) for row in listed] == expected
    assert [text_of(row.contents[-1]) for row in page.select(".tf-header .tf-terminal")] == [
        line.partition(" tensor ")[0] for line in expected
    ]


def test_notes_and_links_reach_signature_keys_and_folded_variables(project, module):
    notes = "y\n  The answer.\n\nweight\n  Learned."
    project.page(
        "index", ":tfnode:`m:weight`", project.directive("tf-graph", module, notes, name="m")
    )
    build = project.build()
    assert build.warnings == []
    assert text_of(build.page().select_one(".tf-header .tf-authored")) == "The answer."
    assert rows(node(build.page(), "cond/then/matmul"), ".tf-authored") == ["weight Learned."]
    assert build.broken_links() == []


def test_a_training_graph_has_its_prediction_first_and_no_housekeeping(project, tf):
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        x, labels = (
            v1.placeholder("float32", [None, 4], "x"),
            v1.placeholder("float32", [None, 2], "t"),
        )
        scores = tf.add(x @ v1.get_variable("w", [4, 2]), v1.get_variable("b", [2]), "h")
        loss = tf.reduce_mean(tf.square(scores - labels), name="e")
        v1.summary.scalar("e", loss)
        v1.train.AdamOptimizer().minimize(loss)
        v1.global_variables_initializer()
        v1.train.Saver()
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    page = project.graph("g.pb", view="model")
    assert rows(page, ".tf-header .tf-terminal") == [
        "input x:0 float32[?,4]",
        "outputs h:0 float32[?,2]",
        "e:0 float32[] (a loss, metric or summary)",
    ]
    assert node_names(page) == ["x", "matmul", "h"]
    assert "10 parameters" in text_of(page)
    assert node_names(project.graph("g.pb", outputs="matmul:0")) == ["x", "matmul"]


def test_recursion_is_listed_as_a_call(project):
    project.write(
        "g.pbtxt",
        """
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "y" op: "Again" input: "x" }
        library { function {
          signature { name: "Again" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT } }
          node_def { name: "neg" op: "Neg" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
          node_def { name: "more" op: "Again" input: "neg:y:0" }
          ret { key: "b" value: "more:b:0" } } }""",
    )
    project.configure(suppress_warnings=["tfops.invalid"])
    assert node_names(project.graph("g.pbtxt", view="model")) == ["x", "y/neg", "y/more"]


def test_an_xla_module_is_said_to_be_opaque(project):
    body = f'node {{ name: "m" op: "XlaCallModule" attr {{ key: "module" value {{ s: "{"x" * 30_720}" }} }} }}'
    project.write("g.pbtxt", body)
    project.configure(suppress_warnings=["tfops.invalid"])
    assert "opaque StableHLO module of 30.0 KiB" in text_of(project.graph("g.pbtxt"))


def header_of(page):
    return rows(page, ".tf-header .tf-terminal")


def save(tf, project, function, *specs, **held):
    saved = tf.Module()
    saved.held, saved.run = held, tf.function(function, input_signature=specs)
    tf.saved_model.save(saved, str(project.source / "model"), saved.run)
    return "model"


def write_graph(project, graph):
    project.write("g.pb", graph.as_graph_def(add_shapes=True).SerializeToString())
    return "g.pb"


def test_ragged_and_sparse_outputs_have_the_type_of_their_values(project, tf):
    specs = tf.RaggedTensorSpec([None, None]), tf.SparseTensorSpec([None, 4], tf.float64)
    page = project.graph(
        save(tf, project, lambda r, s: {"r": -r, "s": tf.sparse.reorder(s)}, *specs)
    )
    ragged, sparse = header_of(page)[-2:]
    assert ragged.endswith(" float32[?,?] (ragged)")
    assert sparse.endswith(" float64[?,4] (sparse)")
    assert "unused" not in text_of(page.select_one(".tf-list"))


def test_nested_bodies_repeat_no_scope(project, tf):
    def run(x):
        def step(y):
            return [tf.cond(y > 1, lambda: -y, lambda: tf.cond(y > 0, lambda: y * y, lambda: y))]

        return tf.while_loop(lambda y: y < 9, step, [x])

    names = node_names(project.graph(save(tf, project, run, tf.TensorSpec([]))))
    assert {"while/body/cond/then/Neg", "while/body/cond/else/cond/then/mul"} <= set(names)


def test_a_dataset_function_names_what_it_captures(project, tf):
    gain, bias = tf.Variable(2.0, name="gain"), tf.Variable([1.0], name="bias")

    def run(x):
        data = tf.data.Dataset.from_tensor_slices(x).map(lambda item: item * gain + bias)
        return data.get_single_element()

    page = project.graph(save(tf, project, run, tf.TensorSpec([1]), gain=gain, bias=bias))
    assert "y ← gain float32[] variable" in rows(node(page, "MapDataset/function/mul"))
    assert "y ← bias float32[1] variable, 1 value" in rows(node(page, "MapDataset/function/add"))


def test_anchors_hold_no_counter_of_the_process(project, tf):
    def anchors():
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1.0]), 0.0)

        def run(key):
            x = table.lookup(key)
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = tf.cond(x > 0, lambda: x * x, lambda: -x)
            return tape.gradient(y, x)

        path = save(tf, project, run, tf.TensorSpec([], tf.string), table=table)
        pages = (project.graph(path, name="m", view=view) for view in ("nodes", "model"))
        return [sorted(one["id"] for one in page.select(".tf-list [id]")) for page in pages]

    first = anchors()
    assert all(first)
    assert anchors() == first


def test_a_random_state_is_no_parameter(project, tf):
    import keras

    model = keras.Sequential([keras.Input((5, 3)), keras.layers.GRU(4, dropout=0.1)])
    model.export(project.source / "model", verbose=False)
    assert f"size {model.count_params()} parameters" in text_of(project.graph("model"))


def test_weights_in_constants_are_counted_and_not_hidden_by_a_variable(project, tf):
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        weights = tf.cast(tf.constant(3, "int8", [64, 32]), "float32")
        y = tf.matmul(v1.placeholder("float32", [None, 64], "x"), weights, name="y")
        tf.add(y * v1.get_variable("gain", []), v1.Variable(y, validate_shape=False), "z")
    path = write_graph(project, graph)
    frozen = text_of(project.graph(path, outputs="y"))
    assert "size 2,048 parameters (2.0 KiB)" in frozen
    assert "the parameters are constants" in frozen
    assert (
        "size 1 parameter (4 bytes), and 1 variable of unknown size, and 2.0 KiB in constants"
        in text_of(project.graph(path, outputs="z"))
    )


def test_a_traced_function_has_its_variables_and_only_its_result(project, tf):
    weight, total = tf.Variable(tf.ones([4, 3])), tf.Variable(0.0)

    @tf.function(input_signature=[tf.TensorSpec([None, 4])])
    def run(x):
        tf.print(x)
        total.assign_add(tf.reduce_sum(x))
        tf.debugging.assert_positive(x)
        return tf.nn.silu(x @ weight) + 1

    page = project.graph(write_graph(project, run.get_concrete_function().graph), view="model")
    assert header_of(page) == ["input x:0 float32[?,4]", "output Identity_1:0 float32[?,3]"]
    assert "size 12 parameters (48 bytes)" in text_of(page)
    assert "the parameters are variables" in text_of(page)
    assert rows(node(page, "matmul"))[1].endswith("float32[4,3] variable, 12 values")


def test_a_placeholder_that_the_signature_forgot_is_shown(project, tf):
    signature = """signature_def { key: "serving_default" value {
      inputs { key: "a" value { name: "a:0" dtype: DT_FLOAT } }
      outputs { key: "y" value { name: "sum:0" dtype: DT_FLOAT } } } }"""
    text = f"meta_graphs {{ graph_def {{ {SMALL_GRAPH} }} {signature} }}"
    path = project.write("model/saved_model.pbtxt", text)
    with pytest.raises(Exception, match=r"Unable to lift tensor .* placeholder .*'b'"):
        tf.saved_model.load(str(path.parent))
    project.page("index", project.directive("tf-graph", "model"))
    build = project.build()
    (warning,) = build.warnings
    assert "needs the placeholder 'b', which is not among its inputs" in warning
    assert header_of(build.page())[1] == "b:0 float32[…] (unknown rank; not in the signature)"


def test_an_old_placeholder_with_an_empty_shape_is_no_scalar(project):
    body = SMALL_GRAPH.replace('name: "a"', 'name: "a" attr { key: "shape" value { shape {} } }')
    for producer in (21, 22):
        page = project.graph(body=f"{body} versions {{ producer: {producer} }}")
        assert ("allows any shape" in text_of(node(page, "a"))) == (producer == 21)
