import pytest

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.model import Format, Function, Graph, Node
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.registry.history import OLDEST
from sphinxext.tfops.registry.model import Op, Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import AttrRef, DType, Func

FLOAT, INT32, INT64 = DType("float32"), DType("int32"), DType("int64")


def needs_of(graph, registry):
    return Analysis(graph, registry).needs


def obstacles(graph, registry, target):
    return Analysis(graph, registry).survey.obstacles(target)


def node(op, **attrs):
    return Node(op.lower(), op, (), attrs)


def function(name, *nodes):
    return Function(Op(name), nodes, {}, {}, {}, {})


def graph(*nodes, format=Format.GRAPH_DEF, **fields):
    return Graph(format, nodes, **fields)


def needs(*nodes, **fields):
    return needs_of(graph(*nodes, **fields), Registry())


def texts(deciders):
    return [decider.text for decider in deciders]


def test_old_ops_need_nothing():
    found = needs(node("Relu", T=FLOAT, _output_shapes=()))
    assert found.release == OLDEST
    assert found.deciders == found.gaps == found.ignored == found.unknown_ops == ()
    assert found.release_if_stripped is found.last_release is None


def test_the_latest_op_decides_and_its_first_node_is_the_example():
    found = needs(node("Erfinv"), node("DisableCopyOnRead"), Node("again", "DisableCopyOnRead"))
    (decider,) = found.deciders
    assert found.release == decider.version == (2, 10)
    assert (decider.text, decider.node) == ("op `DisableCopyOnRead`", "disablecopyonread")


def test_a_spelled_out_default_can_be_stripped():
    found = needs(node("MaxPool", explicit_paddings=()), node("Erfinv"))
    assert (found.release, found.release_if_stripped) == ((2, 4), (2, 1))
    assert texts(found.deciders) == ["attribute `explicit_paddings` of `MaxPool`"]


def test_another_value_cannot_be_stripped():
    found = needs(node("MaxPool", padding=b"EXPLICIT", explicit_paddings=(0, 0, 1, 1)))
    assert (found.release, found.release_if_stripped) == ((2, 4), None)
    assert "`'EXPLICIT'` for `padding` of `MaxPool`" in texts(found.deciders)


def test_from_2_5_on_a_later_attribute_is_ignored():
    at_default, changed = (needs(node("MatMul", grad_a=value)) for value in (False, True))
    assert at_default.release == changed.release == (2, 5)
    assert at_default.ignored == ()
    assert [(it.attr, it.version) for it in changed.ignored] == [("grad_a", (2, 16))]


def test_an_attribute_that_types_an_argument_cannot_be_ignored():
    assert needs(node("TopKV2", Tk=INT32)).release == (2, 5)
    assert needs(node("TopKV2", Tk=INT64)).release == (2, 13)
    assert needs(node("TopKV2", Tk=AttrRef("T"))).release == (2, 5)


def test_a_later_attribute_with_no_default_may_only_restate_the_old_types():
    found = needs(node("_FusedConv2D", TArgs=(FLOAT,)))
    assert (found.release, [it.attr for it in found.ignored]) == ((2, 5), ["TArgs"])


def test_an_attribute_that_no_release_has():
    found = needs(node("Relu", **{"[odd](name)": 1}))
    assert found.release == (2, 5)
    assert texts(found.deciders) == ["an attribute that `Relu` doesn't declare"]


def test_a_default_that_came_later():
    assert needs(node("RaggedTensorToVariant", Tsplits=INT64)).release == OLDEST
    assert needs(node("RaggedTensorToVariant")).release == (2, 1)


def test_a_minimum_that_was_lowered():
    assert needs(node("StringJoin", N=1)).release == OLDEST
    assert needs(node("StringJoin", N=0)).release == (2, 13)


def test_a_new_dtype_in_an_attribute_with_no_limits():
    assert needs(node("Placeholder", dtype=DType("int4"))).release == (2, 15)
    assert needs(node("IdentityN", T=(FLOAT, DType("float8_e5m2")))).release == (2, 12)


def test_a_removed_op_or_value_sets_the_last_release():
    found = needs(node("Rpc"), node("Erfinv"))
    assert (found.release, found.last_release, found.unknown_ops) == ((2, 1), (2, 4), ())
    assert [(it.text, it.version) for it in found.last_deciders] == [("op `Rpc`", (2, 5))]
    assert needs(node("Acos", T=INT32)).last_release == (2, 11)


def test_demands_that_no_release_meets():
    found = needs(node("Rpc"), node("DisableCopyOnRead"))
    assert (found.release, found.last_release) == ((2, 10), (2, 4))
    assert texts(found.deciders) == ["op `DisableCopyOnRead`"]
    assert texts(found.last_deciders) == ["op `Rpc`"]


def test_a_gap():
    ragged = node("RaggedTensorToTensor")
    assert (needs(ragged).release, needs(ragged).gaps) == (OLDEST, ((2, 0),))
    assert texts(obstacles(graph(ragged), Registry(), (2, 0))) == ["op `RaggedTensorToTensor`"]


def test_consumer_versions():
    assert needs(min_consumer=500).release == (2, 4)
    assert needs(bad_consumers=(561,)).gaps == ((2, 4),)


def test_only_functions_that_loading_builds_count():
    functions = (
        function("outer", node("inner"), node("outer")),
        function("inner", node("Erfinv")),
        function("unused", node("DisableCopyOnRead")),
    )
    call = node("Case", branches=(Func("outer"),))
    found = needs(call, functions=functions)
    assert (found.release, found.deciders[0].function, found.unknown_ops) == ((2, 1), "inner", ())
    assert needs(call, functions=functions, format=Format.SAVED_MODEL).release == (2, 10)


def test_foreign_ops_are_sorted_by_what_registers_them():
    ops = ["NormalizeUTF8", "CaseFoldUTF8", "Mine", "Rpc", "Stranger", "EagerPyFunc"]
    registry = Registry([Source({"Mine": Op("Mine"), "Rpc": Op("Rpc")})])
    found = needs_of(graph(*map(node, ops)), registry)
    assert {package.title: names for package, names in found.packages.items()} == {
        "TensorFlow Text": ("CaseFoldUTF8", "NormalizeUTF8")
    }
    assert (found.custom_ops, found.unknown_ops) == (("Mine", "Rpc"), ("Stranger",))
    assert (found.python_ops, found.last_release) == (("EagerPyFunc",), None)


@pytest.mark.parametrize(
    ("target", "ops"),
    [
        ((1, 15), ["DisableCopyOnRead", "Erfinv"]),
        ((2, 1), ["DisableCopyOnRead"]),
        ((2, 9), ["DisableCopyOnRead"]),
        ((2, 10), []),
    ],
)
def test_obstacles_come_latest_first(target, ops):
    found = obstacles(graph(node("Erfinv"), node("DisableCopyOnRead")), Registry(), target)
    assert [decider.op for decider in found] == ops


def test_the_save_function_of_a_real_model_decides(tf, tmp_path):
    module = tf.Module()
    module.weight = tf.Variable(1.0)
    tf.saved_model.save(module, str(tmp_path))
    found = needs_of(read_graph(tmp_path), Registry())
    assert found.release == (2, 10)
    assert "traced_save" in found.deciders[0].function
