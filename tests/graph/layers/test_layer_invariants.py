"""What holds for the layers of any graph."""

import random
from collections import Counter

import pytest
from layer_graphs import Net, view_of

from sphinxext.tfops.cli.show_json import view_json
from sphinxext.tfops.graph.layers.blocks import MAX_SIDE_BY_SIDE
from sphinxext.tfops.graph.layers.model import Layer, total_cost, walk

SCOPES = ["a", "b", "a_1", "block1_x", "while", "fw", "bw", "dropout", "time_distributed"]
ODD_SCOPES = ["", "(other)", "a~2", "é <b>", " … ", "9" * 5000, "MatMul", "n3", "d/" * 30 + "d"]
OPS = {
    1: "Relu Tanh Sigmoid Softmax Rsqrt Neg Identity Shape Square Exit Enter NextIteration Unheard",
    2: "AddV2 Mul Sub RealDiv MatMul MatMul Conv2D GatherV2 Mean Reshape Merge Switch Split Pad",
    5: "FusedBatchNorm AddN ConcatV2 BlockLSTM MaxPool Conv2DBackpropInput",
}


def random_net(seed, is_damaged):
    rng = random.Random(seed)
    net = Net(-1, 4)
    weights = [
        net.weight(f"w{n}", *rng.choices([1, 4, 16], k=rng.choice([1, 2, 2, 4]))) for n in range(9)
    ]
    names, scope = [], []
    for index in range(rng.choice([3, 20, 120])):
        if rng.random() < 0.4:
            scope = rng.choices(SCOPES + ODD_SCOPES if seed % 2 else SCOPES, k=rng.randrange(4))
        own = "/".join(scope)
        is_own = own and own not in names and rng.random() < 0.1
        names.append(own if is_own else "/".join([*scope, f"n{index}"]))
    for index, name in enumerate(names):
        count = rng.choice([1, 2, 2, 2, 5])
        op, earlier = rng.choice(OPS[count].split()), [net.x, *names[:index]][-4:]
        inputs = [rng.choice(earlier)]
        inputs += [rng.choice(rng.choice([earlier, weights])) for _ in range(count - 1)]
        if is_damaged and rng.random() < 0.2:
            inputs = rng.choices([*names, *weights, "missing"], k=rng.randrange(4))
        net.op(name, op, *inputs)
    return net


def check_totals(view):
    top, parameters = view.outline.top, view.parameters
    assert sum(layer.parameters for layer in top) == parameters.count
    assert total_cost(top) == view.cost.total
    for layer in walk(top):
        if layer.children:
            assert layer.parameters == sum(child.parameters for child in layer.children)
            assert layer.multiply_adds == total_cost(layer.children)
        assert layer.parameters >= 0
        assert layer.label and layer.kind.name
        assert len(layer.children) <= MAX_SIDE_BY_SIDE
    assert len(top) <= MAX_SIDE_BY_SIDE


def check_homes(view):
    leaves = [layer for layer in walk(view.outline.top) if not layer.children]
    assert Counter(step for it in leaves for step in it.steps) == Counter(view.layers.flow.steps)
    assert {*Counter(entry for it in leaves for entry in it.entries).values()} <= {1}
    assert {*Counter(weight.wired for it in leaves for weight in it.weights).values()} <= {1}
    assert all(view.layers.home[entry] is it for it in leaves for entry in it.entries)


def check_names(view):
    rows = view_json(view)["layers"]
    names = {row["name"] for row in rows}
    assert len(names) == len(rows)
    for row in rows:
        outer = row["name"].rpartition("/")[0]
        while outer and outer not in names:
            outer = outer.rpartition("/")[0]
        assert row["parent"] == (outer or None), row["name"]
    counts = [row["parameters"] for row in rows if not row["parent"]]
    if None in counts:
        assert view.parameters.unsized
        assert sum(filter(None, counts)) <= view.parameters.count
    else:
        assert sum(counts) == view.parameters.count


def check_order(view):
    """No layer takes from a later one, so that no level of a diagram has a cycle."""
    leaves = [layer for layer in walk(view.outline.top) if not layer.children]
    place = {leaf: index for index, leaf in enumerate(leaves)}
    for leaf in leaves:
        sources = (source for source in leaf.sources if isinstance(source, Layer))
        assert all(place[source] < place[leaf] for source in sources), leaf.name


@pytest.mark.parametrize("is_damaged", [False, True])
def test_random_graphs(is_damaged):
    for seed in range(150):
        view = random_net(seed, is_damaged).view()
        checks = [check_totals, check_homes, check_names]
        for check in checks if is_damaged else [*checks, check_order]:
            check(view)


def test_the_corpus(corpus):
    for entry in corpus:
        view = view_of(entry["file"])
        for check in (check_totals, check_homes, check_names, check_order):
            check(view)
