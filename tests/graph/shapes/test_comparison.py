"""Inference against TensorFlow's importer, as ``scripts/compare_shapes.py`` compares them."""

import pytest

pytest.importorskip("tensorflow")
from analysed import node, placeholder
from compare_shapes import compare

from sphinxext.tfops.graph.shapes import nodes
from sphinxext.tfops.graph.shapes.facts import UNKNOWN, shaped


@pytest.mark.parametrize("name", ["kws-lstm.pb", "fsrcnn-ckpt.meta", "serving-tf2"])
def test_real_graphs_are_known_at_least_as_well(shared, name):
    result = compare(shared / "corpus/graphs" / name, (2, 3))
    assert result.lines == []
    assert min(result.counts[column] for column in ("counted", "more", "run")) > 0


@pytest.mark.parametrize(
    ("fact", "verdict", "times"),
    [(UNKNOWN, "less", 1), (shaped(2, 5), "wrong", 3), (shaped(2, 4), "wrong", 1)],
)
def test_a_bad_rule_is_noticed(tmp_path, monkeypatch, fact, verdict, times):
    path, rule_of = tmp_path / "graph.pbtxt", nodes.rule_of
    path.write_text(placeholder("x", -1, 4) + node("y", "Relu", "x", T="type: DT_FLOAT"))
    monkeypatch.setattr(
        nodes, "rule_of", lambda op: (lambda _: fact) if op == "Relu" else rule_of(op)
    )
    assert compare(path, (2, 3)).counts[verdict] == times
