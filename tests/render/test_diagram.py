import pytest
from projects import SMALL_GRAPH, node_names, pdf_text, text_of
from sketches import INPUT, Wiring, boxes, towers

from sphinxext.tfops import child


def drawn(project, graph, **options):
    graph.save(project)
    return project.graph("g.pb", view="layers", **options)


def test_boxes_give_name_kind_and_shape_and_link_to_their_rows(project):
    graph = Wiring()
    graph.dense("second", graph.dense("first", "x"))
    page = drawn(project, graph)
    assert boxes(page) == [
        "x:0 · input · float32[…]",
        "first · Dense, 4 units, relu · [?,4]",
        "second · Dense, 4 units, relu · [?,4]",
        "second/Relu:0 · output · float32[?,4]",
    ]
    targets = [page.find(id=link["href"][1:]) for link in page.select(".tf-box a")]
    assert ["tf-layer" in target["class"] for target in targets] == [False, True, True, False]
    assert text_of(targets[2]).startswith("second")
    assert len(page.select(".tf-edge")) == 3
    assert "first; second" in page.select_one(".tf-diagram svg")["aria-label"]
    assert not page.select(".tf-diagram .tf-layer")
    assert not drawn(project, graph, no_diagram=True).select("svg")


def test_scopes_that_take_turns_have_a_box_for_each_turn(project):
    graph = Wiring()
    middle = graph.dense("b", graph.add("Cos", "x", name="a/one"))
    graph.dense("c", graph.add("Sin", middle, name="a/two"))
    page = drawn(project, graph)
    assert len(page.select(".tf-edge")) == len(boxes(page)) - 1
    assert boxes(page)[1:4] == [
        "a · Cos",
        "b · Dense, 4 units, relu · [?,4]",
        "a · Sin · [?,4]",
    ]


def test_a_second_use_says_whose_weights_it_shares(project):
    graph = Wiring()
    graph.dense("again", graph.dense("first", "x"), kernel="first/kernel")
    assert "shares weights with first" in boxes(drawn(project, graph))[2]


def test_blocks_that_differ_in_their_kernels_read_differently(project):
    graph, end = Wiring(), "x"
    for block, size in (("a", 3), ("b", 5)):
        kernel = graph.weight(f"{block}/conv/kernel", size, size, 4, 4)
        end = graph.add("Conv2D", end, kernel, name=f"{block}/conv/Conv2D")
        graph.graph_def.node[-1].attr["strides"].list.i.extend([1] * 4)
        graph.graph_def.node[-1].attr["padding"].s = b"SAME"
        end = graph.dense(f"{block}/dense", end)
    project.configure(suppress_warnings=["tfops.invalid"])
    _, first, second, _ = boxes(drawn(project, graph, depth=1))
    assert ("3×3" in first, "5×5" in second) == (True, True)


def test_arrows_pass_through_what_is_left_out(project):
    graph = Wiring()
    first = graph.dense("first", "x")
    graph.add("AddV2", first, graph.dense("hidden", first), name="sum")
    page = drawn(project, graph, exclude="hidden/*")
    assert [box.split()[0] for box in boxes(page)] == ["x:0", "first", "sum", "sum:0"]
    assert (len(page.select(".tf-edge")), len(page.select(".tf-indirect"))) == (4, 1)
    assert "Dashed arrows pass through" in text_of(page.select_one(".tf-figure > p"))
    assert not drawn(project, graph).select(".tf-indirect, .tf-figure > p")


def test_depth_opens_layers_in_frames_up_to_a_limit(project):
    assert not drawn(project, towers(3, 4), depth=1).select(".tf-frame")
    page = drawn(project, towers(3, 4), depth=2)
    assert [text_of(it.find("text")) for it in page.select(".tf-frame-title")] == [
        f"tower{n}" for n in range(3)
    ]
    assert len(boxes(page)) == 3 * 4 + 3
    page = drawn(project, towers(21, 20), depth=2)
    assert not page.select(".tf-frame")
    assert "stops at 1 level of layers, to stay within 400 boxes" in text_of(page)


def test_many_inputs_and_outputs_share_a_box(project):
    graph = Wiring()
    total = graph.add("AddN", "x", *(graph.add("Placeholder") for _ in range(39)))
    for _ in range(12):
        graph.add("Identity", total)
    first, _, last = boxes(drawn(project, graph))
    assert "more · 40 inputs" in first
    assert "more · 12 outputs" in last


def test_a_row_that_is_too_wide_is_joined_and_says_so(project):
    page = drawn(project, towers(20, 1))
    assert "20 Dense · side by side" in boxes(page)[1]
    assert len(page.select(".tf-edge")) == 3


@pytest.mark.parametrize("shape", ["wide", "tangled", "taking turns"])
def test_any_graph_fits(project, shape):
    graph, names = Wiring(), ["x"]
    for n in range(1, 1500):
        if shape == "wide":
            names.append(graph.add("Neg", graph.add("Relu" if n % 2 else "Elu", "x")))
        elif shape == "tangled":
            names.append(graph.add("AddV2", names[-1], names[n * 7919 % 104729 % n]))
        else:
            names.append(graph.add("Sin", names[-1], name=f"scope{n % 3}/n{n}"))
    if shape == "wide":
        graph.add("AddN", *names)
    page = drawn(project, graph)
    assert 3 <= len(boxes(page)) <= 30
    assert not page.select("[data-large]")


def test_a_graph_without_layers_has_no_diagram(project):
    assert not project.graph(body=INPUT).select(".tf-figure")


def test_names_stay_text(project):
    project.configure(suppress_warnings=["tfops.invalid"])
    graph, name = Wiring(), '<b>\\N&"}\u202e\x01'
    for scope in (name, "other"):
        graph.dense(f"{scope}/two", graph.dense(f"{scope}/{name}", "x"))
    page = drawn(project, graph, depth=2)
    shown = r'<b>\N&"}\u202e\x01'
    assert text_of(page.select_one(".tf-frame-title text")) == shown
    assert shown in [text_of(text) for text in page.select(".tf-box text")]
    assert not page.select(".tf-diagram b")
    build = project.build("latex")
    assert build.warnings == []
    (picture,) = build.out.glob("tf-graph-*.pdf")
    assert shown in pdf_text(picture.read_bytes())


def test_past_the_time_limit_the_page_keeps_its_list_and_says_why(project):
    project.configure(tfops_diagram_timeout=0.001)
    project.page("index", project.directive("tf-graph", body=SMALL_GRAPH))
    build = project.build()
    (warning,) = build.warnings
    assert "[tfops.diagram]" in warning
    assert "did not finish in 0.001 s" in text_of(build.page().select_one(".tf-notice"))
    assert len(node_names(build.page())) == 4


def test_a_layout_is_cached(project, monkeypatch):
    project.graph(body=SMALL_GRAPH)
    monkeypatch.delattr(child, "run_job")
    assert project.graph(body=SMALL_GRAPH, caption="Changed").select(".tf-diagram svg")


def test_a_loop_reads_as_one_closed_and_opened(project, tf):
    with tf.Graph().as_default() as graph:

        def body(count, x):
            for name in ("up", "across", "down", "back"):
                with tf.name_scope(name):
                    x = tf.nn.elu(x @ tf.constant([[1.0, 2], [3, len(name)]]))
            return count + 1, x

        x = tf.compat.v1.placeholder(tf.float32, [1, 2], name="x")
        tf.exp(tf.while_loop(lambda count, _: count < 7, body, [0, x], name="turn")[1], name="y")
    project.write("g.pb", graph.as_graph_def().SerializeToString())
    closed = project.graph("g.pb", outputs="y", depth=1)
    assert "a loop of 7 steps" in text_of(closed.select_one(".tf-box.tf-looped"))
    opened = project.graph("g.pb", outputs="y", depth=2)
    assert len(opened.select(".tf-frame.tf-looped")) == 1
    assert "a loop of 7 steps" in text_of(opened.select_one(".tf-frame-title"))


def test_a_box_leaves_out_a_shape_that_tells_no_size(project):
    graph = Wiring()
    for _ in range(4):
        graph.graph_def.node[0].attr["shape"].shape.dim.add(size=-1)
    graph.add("Sin", "x", name="wave")
    assert boxes(drawn(project, graph))[:2] == ["x:0 · input · float32[?,?,?,?]", "wave · Sin"]


def test_a_kernel_is_told_once(project):
    graph = Wiring()
    sizes = graph.add("Shape", "x", name="up/Shape")
    kernel = graph.weight("up/kernel", 2, 2, 4, 4)
    graph.add("Conv2DBackpropInput", sizes, kernel, "x", name="up/conv2d_transpose")
    graph.graph_def.node[-1].attr["strides"].list.i.extend([1, 2, 2, 1])
    graph.graph_def.node[-1].attr["padding"].s = b"SAME"
    project.configure(suppress_warnings=["tfops.invalid"])
    box = boxes(drawn(project, graph))[1]
    assert ("Conv2DTranspose" in box, box.count("2×2")) == (True, 1)
