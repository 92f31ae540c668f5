"""Real graphs from public repositories, against the facts that TensorFlow computes for them."""

import re
from collections import Counter
from html import unescape

from projects import Project

from sphinxext.tfops.graph.readers import read_graph

#: import_graph_def takes their graphs, and tf.saved_model.load refuses the models.
REFUSED_BY_PYTHON = ("mlnet-types", "ruby-half-plus-two-pbtxt", "serving-counter", "tfx-eval")
#: Their outputs are their inputs, so there is nothing to draw.
WITHOUT_LAYERS = ("mlnet-types",)


def test_counts_tags_and_signatures(corpus):
    for entry in corpus:
        graph, expected = read_graph(entry["file"]), entry["expected"]
        assert Counter(node.op for node in graph.nodes) == expected["op_counts"], entry["path"]
        assert (len(graph.functions), graph.producer) == (
            expected["functions"],
            expected["producer"],
        )
        assert sorted(graph.tags) == sorted(expected["tags"] or [])
        if entry["kind"] != "tfjs":
            assert sorted(graph.signatures) == sorted(expected["signatures"] or [])


def test_every_graph_renders_in_both_views(tmp_path, corpus):
    p = Project(tmp_path, "md")
    p.page("index", p.contents(*(f"g{index}" for index in range(len(corpus)))))
    for index, entry in enumerate(corpus):
        # A parser sees only the path and the options, so each graph needs just one of the two.
        p.syntax = ("rst", "md")[index % 2]
        views = (
            p.directive("tf-graph", entry["file"], view=view, max_nodes=0)
            for view in ("nodes", "model")
        )
        p.page(f"g{index}", *views)
    build = p.build()

    assert all("[tfops.invalid]" in warning for warning in build.warnings)
    warned = {int(re.match(r"g(\d+)", warning)[1]) for warning in build.warnings}
    for index, entry in enumerate(corpus):
        expected = entry["expected"]
        html = (build.out / f"g{index}.html").read_text("utf-8")
        _, nodes, model = html.split('<div class="tf-graph"')
        assert nodes.count('class="tf-node"') == expected["nodes"] + expected["function_nodes"]
        assert 'class="tf-node"' in model
        name = entry["path"].split("/")[1]
        assert html.count('class="tf-diagram"') == (0 if name in WITHOUT_LAYERS else 2), name
        assert all(svg.count('class="tf-box') <= 150 for svg in (nodes, model))
        assert all(float(width) <= 4000 for width in re.findall(r'<svg width="([\d.]+)pt"', html))
        for key in expected["signatures"] or ():
            assert key.startswith("__saved_model") or key in unescape(model)
        only_lacks_ops = "Op type not registered" in (expected["import_error"] or "")
        if name in REFUSED_BY_PYTHON:
            assert index in warned, entry["path"]
        elif expected["import_ok"] or entry["kind"] == "tfjs":
            assert index not in warned, entry["path"]
        elif not only_lacks_ops:
            assert index in warned, entry["path"]
        elif entry["kind"] == "savedmodel":
            assert index not in warned, entry["path"]
    assert build.broken_links() == []


def test_each_file_that_is_no_graph_is_named_for_what_it_is(project, manifest):
    names = {
        "label_map": "label map",
        "triton": "Triton",
        "mediapipe": "MediaPipe",
        "keras_metadata": "saved_model.pb beside it",
        "fingerprint": "saved_model.pb beside it",
        "tfhub_module": "saved_model.pb beside it",
        "tflite": "TensorFlow Lite",
        "onnx": "ONNX",
        "tfjs-layers": "layers model",
        "lfs": "git lfs pull",
        "scalars-only": "holds no graph",
    }
    entries = [entry for entry in manifest if entry["kind"] == "not-a-graph"]
    assert len(entries) >= len(names)
    for index, entry in enumerate(entries):
        project.write(f"{index}.bin", entry["file"].read_bytes())
    project.page("index", *(project.directive("tf-graph", f"{n}.bin") for n in range(len(entries))))
    for entry, warning in zip(entries, project.build().warnings, strict=True):
        (expected,) = [text for key, text in names.items() if key in entry["path"]]
        assert expected in warning
