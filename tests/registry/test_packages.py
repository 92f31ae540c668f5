import ast

import pytest

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.packages import package_of


@pytest.mark.parametrize(
    ("op", "distribution"),
    [
        ("SentencepieceOp", "tensorflow-text"),
        ("IO>AudioResample", "tensorflow-io"),
        ("Addons>Resampler", "tensorflow-addons"),
        ("SimpleMLInferenceOpWithHandle", "tensorflow-decision-forests"),
    ],
)
def test_an_op_names_its_package_and_the_python_that_registers_it(op, distribution):
    package = package_of(op)
    assert package.distribution == distribution
    assert package.module in ast.unparse(ast.parse(package.statement))


@pytest.mark.parametrize(
    ("op", "distribution"),
    [
        ("Addons>Gelu", "tensorflow-addons==0.11.2"),
        ("TRTEngineOp", "tensorflow==2.17.1"),
        ("GatherTree", "tensorflow==1.15.5"),
    ],
)
def test_an_op_that_was_dropped_names_a_version_that_has_it(op, distribution):
    assert package_of(op).distribution == distribution


@pytest.mark.parametrize("op", ["FusedDepthwiseConv2dNative", "Prelu"])
def test_the_ops_of_tensorflow_js_have_nothing_to_import(op):
    package = package_of(op)
    assert (package.title, package.statement) == ("TensorFlow.js", "")


def test_no_package_claims_tensorflows_ops_or_unknown_ones():
    assert not any(map(package_of, [*bundled.names(), "NoSuchOp", ""]))


@pytest.mark.parametrize(
    ("folder", "title"),
    [
        ("serving-tf-text", "TensorFlow Text"),
        ("text-segmenter-hub", "TensorFlow Text"),
        ("tfdf-adult-rf", "TensorFlow Decision Forests"),
        ("serving-trt", "TF-TRT"),
    ],
)
def test_every_foreign_op_of_a_real_model_is_named(corpus, folder, title):
    (entry,) = (it for it in corpus if it["path"] == f"graphs/{folder}/saved_model.pb")
    ops = entry["expected"]["oddities"]["unknown_ops"]
    assert ops
    assert all(package_of(op).title.startswith(title) for op in ops)
