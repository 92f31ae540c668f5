"""What breaks a caller."""

import pytest
from analysed import node, placeholder, sizes
from compared import diff_of, diff_of_files, printed, rows

from sphinxext.tfops.graph.diff.opening import SideError
from sphinxext.tfops.values import Shape

FLOAT = "type: DT_FLOAT"


def negation(*dims, name="x", op="Neg"):
    return placeholder(name, *dims) + node("y", op, name, T=FLOAT)


def saved(folder, signatures, dims=(-1, 4), key="image", tags="serve"):
    """Each signature has a name, and the node that it returns."""

    def end(field, name, tensor):
        info = f'name: "{tensor}:0" dtype: DT_FLOAT tensor_shape {{ {sizes(*dims)} }}'
        return f'{field} {{ key: "{name}" value {{ {info} }} }}'

    offered = " ".join(
        f'signature_def {{ key: "{name}" value {{ {end("inputs", key, "x")} '
        f"{end('outputs', result, result)} }} }}"
        for name, result in signatures.items()
    )
    graph = negation(*dims) + node("z", "Abs", "x", T=FLOAT)
    folder.mkdir()
    (folder / "saved_model.pbtxt").write_text(
        f'meta_graphs {{ meta_info_def {{ tags: "{tags}" }} graph_def {{ {graph} }} {offered} }}'
    )
    return folder


KERAS = {"serve": "y", "serving_default": "y"}


@pytest.mark.parametrize(
    ("old", "new", "is_breaking"),
    [
        ((1, 4), (-1, 4), False),
        ((-1, 4), (1, 4), True),
        ((1, 4), (1, 5), True),
        ((4,), (1, 4), True),
    ],
)
def test_only_an_input_that_takes_less_breaks(old, new, is_breaking):
    diff = diff_of(negation(*old), negation(*new))
    assert [row[:3] for row in rows(diff)] == [
        ("changed", "input", "x"),
        ("changed", "output", "y"),
    ]
    assert diff.is_breaking == is_breaking


def test_a_new_input_breaks_and_a_new_output_does_not():
    old = negation(4)
    more = diff_of(old, old + node("z", "Abs", "x", T=FLOAT))
    assert (rows(more)[0], more.is_breaking) == (("added", "output", "z", "float32[4]"), False)
    fed = placeholder("x", 4) + placeholder("w", 4) + node("y", "Sub", "x", "w", T=FLOAT)
    first = diff_of(old, fed).changes[0]
    assert (first.change, first.name, first.is_breaking) == ("added", "w", True)


def test_the_graph_tells_which_renamed_input_is_which():
    def graph(first, second):
        inputs = "".join(placeholder(name, 4) for name in sorted((first, second)))
        return inputs + node("y", "Sub", first, second, T=FLOAT)

    assert sorted(rows(diff_of(graph("a", "b"), graph("q", "p")))) == [
        ("changed", "input", "p", "renamed from b"),
        ("changed", "input", "q", "renamed from a"),
    ]


def test_a_change_in_every_signature_is_said_once(tmp_path):
    diff = diff_of_files(saved(tmp_path / "a", KERAS), saved(tmp_path / "b", KERAS, key="pixels"))
    assert rows(diff) == [("changed", "input", "pixels", "renamed from image")]
    assert "serv" not in printed(diff)


def test_a_change_in_one_signature_names_it(tmp_path):
    old = saved(tmp_path / "a", {"serving_default": "y", "other": "y"})
    new = saved(tmp_path / "b", {"serving_default": "y", "other": "z"})
    words = printed(diff_of_files(old, new))
    assert "output z of other: renamed from y" in words
    assert "The layers compared are those of serving_default." in words
    assert rows(diff_of_files(old, new, signature="serving_default")) == []


def test_signatures_come_go_and_are_renamed(tmp_path):
    old = saved(tmp_path / "a", {"predict": "y"})
    more = saved(tmp_path / "b", {"predict": "y", "serving_default": "z"})
    assert rows(diff := diff_of_files(old, more)) == [("added", "signature", "serving_default", "")]
    assert not diff.is_breaking
    diff = diff_of_files(more, old, signature="serving_default")
    assert (rows(diff), diff.is_breaking) == (
        [("removed", "signature", "serving_default", "")],
        True,
    )
    renamed = diff_of_files(old, saved(tmp_path / "c", {"run": "y"}))
    assert rows(renamed) == [("changed", "signature", "run", "renamed from predict")]
    with pytest.raises(SideError, match="nowhere"):
        diff_of_files(old, more, signature="nowhere")


def test_given_shapes_hide_no_change_and_follow_a_renamed_input(tmp_path):
    old = saved(tmp_path / "a", KERAS, dims=(-1, -1))
    new = saved(tmp_path / "b", KERAS, dims=(-1, 4), key="pixels")
    diff = diff_of_files(old, new, input_shapes=[("image", Shape((2, 4)))])
    assert rows(diff)[0][3] == "renamed from image; float32[?,?] → float32[?,4]"
    assert [str(it.view.outputs[0].shape) for it in (diff.old, diff.new)] == ["[2,4]"] * 2
    with pytest.raises(SideError, match="no input 'nothing'"):
        diff_of_files(old, new, input_shapes=[("nothing", Shape((2, 4)))])


def test_tags_apply_to_the_files_that_have_some(tmp_path):
    old, plain = saved(tmp_path / "a", KERAS, tags="train"), tmp_path / "g.pbtxt"
    plain.write_text(negation(-1, 4))
    assert rows(diff_of_files(old, plain, tags=["train"])) == [
        ("changed", "input", "x", "renamed from image")
    ]
    for pair, tag in (((old, plain), "serve"), ((plain, plain), "train")):
        with pytest.raises(SideError):
            diff_of_files(*pair, tags=[tag])


@pytest.mark.parametrize(
    ("op", "words"),
    [("Erfinv", "dependency TensorFlow: 1.15 or later → 2.1"), ("Own", "dependency Own")],
)
def test_a_new_need_breaks_and_losing_it_does_not(op, words):
    diff = diff_of(negation(4), negation(4, op=op))
    assert words in printed(diff)
    assert diff.is_breaking
    assert not any(
        it.is_breaking
        for it in diff_of(negation(4, op=op), negation(4)).changes
        if it.what == "needs"
    )


def test_outputs_that_change_places_break_a_caller():
    def graph(first, second):
        ops = (
            placeholder("x", 4)
            + node("sin", "Sin", "x", T=FLOAT)
            + node("cos", "Cos", "x", T=FLOAT)
        )
        return ops + node("a", "Identity", first, T=FLOAT) + node("b", "Identity", second, T=FLOAT)

    diff = diff_of(graph("sin", "cos"), graph("cos", "sin"))
    assert rows(diff) == [
        ("changed", "output", "a", "now holds what b held"),
        ("changed", "output", "b", "now holds what a held"),
    ]
    assert all(change.is_breaking for change in diff.changes)


def test_an_output_of_another_type_is_not_taken_for_the_renamed_one():
    old = negation(4) + node("classes", "Cast", "x", SrcT=FLOAT, DstT="type: DT_INT32")
    new = placeholder("x", 4) + node("scores", "Cast", "x", SrcT=FLOAT, DstT=FLOAT)
    assert [row[2:] for row in rows(diff_of(old, new)) if row[1] == "output"] == [
        ("classes", "int32[4]"),
        ("scores", "renamed from y"),
    ]
