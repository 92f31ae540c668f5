"""Which ops must have a shape rule."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.families import signatures
from sphinxext.tfops.graph.ops.table import cost_rule, explanation, shape_rule
from sphinxext.tfops.graph.readers import read_graph
from sphinxext.tfops.graph.shapes.nodes import rule_of
from sphinxext.tfops.registry import bundled

CATEGORIES = {
    "math",
    "logic",
    "reductions",
    "linalg",
    "arrays",
    "nn",
    "images",
    "signal",
    "strings",
}
#: TensorFlow has removed these, and gives them no shape.
REMOVED = traits.ops(
    """BatchCholesky BatchCholeskyGrad BatchMatrixBandPart BatchMatrixDeterminant BatchMatrixDiag
    BatchMatrixDiagPart BatchMatrixInverse BatchMatrixSetDiag BatchMatrixSolve BatchMatrixSolveLs
    BatchMatrixTriangularSolve BatchSelfAdjointEig BatchSelfAdjointEigV2 BatchSvd
    BatchFFT BatchFFT2D BatchFFT3D BatchIFFT BatchIFFT2D BatchIFFT3D"""
)
#: Nothing in the node tells the shape: it is that of what was pushed, or of what a caller passes.
SHAPELESS = {"StackPopV2", "_Arg"}


def test_the_ops_that_compute_have_rules():
    assert {bundled.facts(op).category for op in bundled.names()} >= CATEGORIES
    ops = [op for op in bundled.names() if bundled.facts(op).category in CATEGORIES]
    assert {op for op in ops if not rule_of(op)} == REMOVED
    assert all(bundled.op(op).deprecation for op in REMOVED)


def test_the_ops_of_the_corpus_have_rules(corpus):
    ops = {node.op for entry in corpus for node in read_graph(entry["file"]).all_nodes()}
    # Inference itself follows calls, branches and loops.
    ops = (ops & bundled.names().keys()) - traits.STEERING
    assert {op for op in ops if not rule_of(op)} == SHAPELESS


def test_no_op_has_both_a_rule_and_a_family():
    assert not signatures().keys() & shape_rule.by_op.keys(), "run scripts/refresh_shapes.py"


def test_no_rule_is_for_a_misspelt_op():
    named = {op for table in (shape_rule, cost_rule, explanation) for op in table.by_op}
    assert named - bundled.names().keys() == {"FusedDepthwiseConv2dNative", "Prelu"}
