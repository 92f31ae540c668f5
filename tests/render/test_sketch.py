"""A sketch tells no lie: checked on random graphs and on real ones."""

import random
import subprocess
import sys
from graphlib import TopologicalSorter
from itertools import pairwise

import pytest
from sketches import Wiring

from sphinxext.tfops.graph.analysis import Analyses
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.sketch import sketch_of
from sphinxext.tfops.graph.sketch.joining import narrowed, without_twins
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.diagram.labels import box_labels


def view_of(path, **options):
    return Analyses(Registry(())).of(Origin.of(path, None, {})).view({"view": "layers", **options})


def steps_of(layers):
    return [step.name for layer in layers for leaf in layer.leaves() for step in leaf.steps]


def every_form(view):
    whole = sketch_of(view.layers, view.outline, 400)
    return [whole, without_twins(whole), narrowed(whole, 3), narrowed(whole, 1)] if whole else []


def check(view, sketch):
    assert len(sketch.boxes) <= 30
    TopologicalSorter(sketch.before).prepare()
    drawn = steps_of(layer for box in sketch.boxes for layer in box.layers)
    assert {*drawn} == {*steps_of(view.outline.top)}


@pytest.mark.parametrize("seed", range(40))
def test_the_arrows_are_those_of_the_graph(project, seed):
    chance, graph, inputs = random.Random(seed), Wiring(), {"x": []}
    for index in range(chance.randint(8, 60)):
        scope = f"s{chance.randrange(5)}/t{chance.randrange(2)}"
        first, second = (chance.choice([*inputs][-4:]) for _ in range(2))
        if chance.random() < 0.3:
            name = graph.dense(f"{scope}/d{index}", first)
            product = name.replace("Relu", "MatMul")
            inputs |= {product: [first], name: [product]}
        else:
            inputs[graph.add("Atan2", first, second, name=f"{scope}/n{index}")] = [first, second]
    graph.add("AddN", *inputs, name="sum")
    inputs["sum"] = [*inputs]
    view = view_of(graph.save(project), **({"exclude": ["s1/*"]} if seed % 2 else {}))

    for sketch in every_form(view):
        check(view, sketch)
        first, last = sketch.boxes[0], sketch.boxes[-1]
        homes = [(name, box) for box in sketch.boxes for name in steps_of(box.layers)]
        box_of = {"x": first, **dict(homes)}
        assert len(box_of) == len(homes) + 1
        expected = {(box_of["sum"], last, False)}
        for name, head in homes:
            pending = [(source, False) for source in inputs[name]]
            for source, is_indirect in pending:
                if source not in box_of:
                    pending += {(it, True) for it in inputs[source]} - {*pending}
                elif box_of[source] is not head:
                    expected.add((box_of[source], head, is_indirect))
        assert {*sketch.arrows} == expected


def test_leaving_out_the_middle_of_a_layer_does_not_part_it(project):
    graph, end = Wiring(), "x"
    for name in ("a/one", "a/two", "a/three", "b/one", "b/two", "b/three"):
        end = graph.dense(name, end)
    sketch = every_form(view_of(graph.save(project), exclude=["a/two/*"], depth=1))[0]
    assert [label.name for label in box_labels(sketch).values()][1:-1] == ["a", "b"]


def test_the_corpus(corpus):
    for entry in corpus:
        view = view_of(entry["file"])
        assert every_form(view) or not view.outline.top
        for sketch in every_form(view):
            check(view, sketch)


def test_the_models_that_the_corpus_generates(shared, tf, tmp_path):
    folder = tmp_path / "cases"
    subprocess.run([sys.executable, shared / "cases/make.py", folder], check=True)
    for name in ("labels", "unlike_blocks", "shared_layer", "stateful_rnn", "custom_in_loop"):
        view = view_of(folder / name)
        assert every_form(view)
        for sketch in every_form(view):
            check(view, sketch)


def test_leaving_out_a_residual_stream_leaves_a_chain(project):
    graph, stream = Wiring(), "x"
    for floor in range(20):
        stream = graph.add("AddV2", stream, graph.dense(f"d{floor}", stream), name=f"add{floor}")
    sketch = every_form(view_of(graph.save(project), exclude=["add*"], depth=1))[0]
    assert len(sketch.boxes) == 22
    assert [arrow[:2] for arrow in sketch.arrows] == [*pairwise(sketch.boxes)]
