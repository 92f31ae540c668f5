"""How many layers become few rows."""

from layer_graphs import Net, top_rows

from sphinxext.tfops.graph.layers.labels import block_label, count_starts


def residual(names, size=lambda index: 3):
    net = Net(-1, 8, 8, 4)
    x = net.x
    for index, name in enumerate(names):
        y = net.conv(f"{name}_b", net.conv(f"{name}_a", x, 1), size(index))
        x = net.op(f"{name}_add/add", "AddV2", x, net.norm(f"{name}_bn", y))
        x = net.op(f"re_lu_{index}/Relu", "Relu", x)
    return top_rows(net.view())


def test_a_residual_unit_stays_whole():
    names = [f"block{index}" for index in range(10)]
    assert residual(names) == [(name, "2 Conv2D, BatchNormalization, residual") for name in names]


def test_only_equal_blocks_are_counted_as_copies():
    names = [f"block{index}" for index in range(60)]
    kinds = [kind for _, kind in residual(names, lambda index: 3 if index < 40 else 5)]
    assert kinds == [f"{count} × (2 Conv2D, BatchNormalization, residual)" for count in (40, 20)]


def test_a_block_of_unlike_blocks_says_what_varies():
    rows = residual([f"block{index}" for index in range(56)], lambda index: index + 1)
    assert rows[0] == (
        "block0 … block1",
        "4 Conv2D, 2 BatchNormalization, residual, kernels 1×1 to 2×2",
    )


def test_a_long_stretch_of_plain_ops_is_one_layer():
    net = Net(-1, 4)
    x = net.dense("head", net.x)
    for index in range(200):
        x = net.op(f"n{index}", ("Sin", "Floor")[index % 2], x)
    assert top_rows(net.view()) == [("head", "Dense, 4 units"), ("n0 … n199", "100 Sin, 100 Floor")]


def test_a_chain_of_single_scopes_has_a_short_label():
    net = Net(-1, 4)
    x = net.dense("linear/model/linear/model/linear/model", net.x)
    net.dense("features/input_layer/words/projection", x)
    assert [label for label, _ in top_rows(net.view())] == ["linear/model", "features/…/projection"]


def test_branches_are_listed_one_after_the_other():
    net = Net(-1, 4)
    left, right = net.dense("left1", net.x), net.dense("right1", net.x)
    net.op("sum", "AddV2", net.dense("left2", left), net.dense("right2", right))
    assert [label for label, _ in top_rows(net.view())] == [
        "left1",
        "left2",
        "right1",
        "right2",
        "sum",
    ]


def test_a_sum_of_equal_branches_is_not_called_residual():
    net = Net(-1, 4)
    x = net.op("pair/add", "AddV2", net.dense("pair/a", net.x), net.dense("pair/b", net.x))
    net.dense("head", x)
    assert top_rows(net.view())[0] == ("pair", "2 Dense")


def test_units_that_number_their_own_parts_alike_stay_apart():
    net = Net(-1, 4)
    x = net.x
    for index in range(12):
        y = net.dense(f"part_2_cell{index}", net.dense(f"part_1_cell{index}", x))
        x = net.op(f"add_{index}/add", "AddV2", x, y)
    assert [kind for _, kind in top_rows(net.view())] == ["2 Dense, residual"] * 12


def test_a_block_is_named_from_its_first_product_though_that_has_no_weights_or_count():
    net = Net(-1, -1, -1, 4)
    x = net.op("first/Conv2D", "Conv2D", net.x, net.x)
    net.conv("last", net.conv("middle", x))
    layers = net.view().outline.top
    assert block_label(layers, count_starts(layers)) == "first … last"


def test_a_block_gives_the_shape_that_goes_on_and_not_that_of_its_cache():
    net = Net(-1, 4)
    x, caches = net.x, []
    for block in ("first", "second"):
        keys = net.dense(f"{block}/keys", x)
        caches.append(net.op(f"{block}/cache", "Pack", keys, keys, N="{ i: 2 }"))
        x = net.dense(f"{block}/mix", keys)
    net.op("caches", "Pack", *caches, N="{ i: 2 }")
    top = net.view(outputs=[x, "caches"]).outline.top
    assert [str(block.output.shape) for block in top if block.children] == ["[?,4]", "[?,4]"]


def test_post_processing_gives_the_shape_of_the_first_output_that_is_no_count():
    net = Net(-1, 4)
    scores = net.op("post/scores", "Sin", net.dense("head", net.x))
    padding = net.op("post/padding", "Pack", scores, scores, N="{ i: 2 }")
    count = net.op("post/count", "L2Loss", scores)
    labels = net.op("post/labels", "AsString", padding)
    *_, post = net.view(outputs=[labels, count, scores, padding]).outline.top
    assert str(post.output.shape) == "[?,4]"
