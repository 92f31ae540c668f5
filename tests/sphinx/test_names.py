"""Notes, ``:tfnode:`` and ``:outputs:`` take the names that a page shows."""

import json
import shutil

import pytest
from projects import rows, text_of
from towers import tower

from sphinxext.tfops.cli import main


@pytest.fixture(scope="module")
def saved(tmp_path_factory, tf):
    class Model(tf.Module):
        def __init__(self):
            self.kernels = {
                name: tf.Variable(tf.ones(shape), name=f"{name}/kernel")
                for name, shape in (("hidden", [4, 3]), ("head", [3, 2]))
            }

        @tf.function(input_signature=[tf.TensorSpec([None, 4], name="images")])
        def serve(self, images):
            value = images
            for name in ("hidden", "head"):
                with tf.name_scope(f"net/{name}/"):
                    value = tf.nn.relu(tf.matmul(value, self.kernels[name], name="product"))
            return {"scores": value}

    folder, model = tmp_path_factory.mktemp("saved"), Model()
    tf.saved_model.save(model, str(folder), signatures=model.serve)
    return folder


def with_notes(project, path, names, **options):
    """Gives each name a note and a link. Returns the page, and each note and link's target."""
    marker = ": " if project.syntax == "md" else "  "
    body = "\n\n".join(f"{name}\n{marker}Note {index}." for index, name in enumerate(names))
    links = " ".join(project.role("tfnode", f"g:{name}") for name in names)
    graph = project.directive("tf-graph", path, body, name="g", no_diagram=True, **options)
    project.page("index", links, graph)
    build = project.build()
    assert (build.warnings, build.broken_links()) == ([], [])
    page = build.page()
    notes = [page.find(string=f"Note {index}.") for index in range(len(names))]
    assert all(fold.has_attr("open") for note in notes for fold in note.find_parents("details"))
    targets = [link["href"].partition("#")[2] for link in page.select("section > p > a")]
    return page, [note.find_parent(id=True)["id"] for note in notes], targets


@pytest.mark.parametrize("view", ["layers", "model", "nodes"])
def test_layers_inner_nodes_weights_and_keys(either_project, saved, view):
    shutil.copytree(saved, either_project.source / "m")
    names = ["hidden", "net/head", "net/head/product", "hidden/kernel", "scores", "images"]
    page, places, targets = with_notes(either_project, "m", names, view=view)
    assert places[:4] == targets[:4]
    assert targets[:2] == ["layer-g/net/hidden", "layer-g/net/head"]
    assert (
        targets[2:4]
        == {
            "layers": ["layer-g/net/head", "layer-g/net/hidden"],
            "model": ["node-g/net/head/product", "node-g/net/hidden/product"],
            "nodes": ["function-g/__inference_serve/net/head/product", "node-g/hidden/kernel"],
        }[view]
    )
    assert targets[4:] == ["output-g/scores", "input-g/images"]
    # Where the weight has no entry of its own, its note says what it is about.
    assert ("hidden/kernel Note 3." in rows(page, ".tf-authored")) is (view != "nodes")


def test_the_nodes_view_takes_a_function_and_its_nodes_bare_names(project, saved):
    shutil.copytree(saved, project.source / "m")
    names = ["__inference_serve", "SaveV2"]
    _, places, targets = with_notes(project, "m", names, view="nodes", max_nodes=3)
    assert places == targets
    assert targets == ["function-g/__inference_serve", "function-g/__inference__traced_save/SaveV2"]


@pytest.mark.parametrize("view", ["layers", "model", "nodes"])
def test_no_limit_drops_a_note(either_project, view):
    either_project.write("g", tower(40))
    names = ["block39_wide", "net/block38_narrow/add", "net/block37_wide/bias", "block36", "images"]
    _, places, targets = with_notes(either_project, "g", names, view=view, max_nodes=5, depth=1)
    assert places[:4] == targets[:4]
    assert [name.split("/")[2] for name in targets[:4]] == [
        *("block39_wide", "block38_narrow", "block37_wide", "block36")
    ]


def test_a_note_on_one_of_many_inputs_is_seen(project):
    typed = 'attr { key: "T" value { type: DT_FLOAT } } attr { key: "N" value { i: 30 } }'
    fed = 'op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }'
    text = "".join(f'node {{ name: "x{n}" {fed} }}\n' for n in range(30))
    inputs = " ".join(f'input: "x{n}"' for n in range(30))
    project.write("g", f'{text} node {{ name: "sum" op: "AddN" {inputs} {typed} }}')
    assert with_notes(project, "g", ["x29:0"], view="summary")[2] == ["input-g/x29.3a.0"]


def test_a_note_stands_between_its_row_and_what_the_row_holds(project):
    project.write("g", tower(1))
    page, _, _ = with_notes(project, "g", ["block1_wide", "net/block1_wide/add"], view="model")
    row, note, inside = page.find(id="layer-g/net/block1_wide").find_all(recursive=False)
    assert (text_of(row).split()[0], text_of(note), inside.name) == (
        *("block1_wide", "Note 0.", "details"),
    )


def outputs(capsys, path, names, view="model"):
    main(["show", str(path), "--json", "--view", view, "--outputs", names])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("view", ["summary", "layers", "model", "nodes"])
def test_outputs_of_every_kind_keep_the_authors_order(saved, capsys, view):
    names = "hidden StatefulPartitionedCall:0 scores net/head/product __inference_serve/net/hidden/product"
    found = outputs(capsys, saved, names, view)["outputs"]
    assert [one["key"] for one in found] == names.split()
    assert [one["shape"][1] for one in found] == [3, 2, 2, 2, 3]
    assert found[2]["tensor"] == "StatefulPartitionedCall:0"


def test_a_layer_as_the_output_cuts_the_model_there(either_project, saved):
    shutil.copytree(saved, either_project.source / "m")
    page, places, _ = with_notes(either_project, "m", ["hidden"], outputs="hidden")
    assert [row["id"] for row in page.select(".tf-layer")] == places == ["layer-g/net/hidden"]


def test_every_row_of_the_page_can_be_an_output(project, capsys):
    path = project.write("g", tower(40))
    page = project.graph("g", view="layers", no_diagram=True)
    labels = rows(page, ".tf-layer .tf-cells > :first-child")
    assert any(" … " in label for label in labels)
    assert [one["key"] for one in outputs(capsys, path, " ".join(labels))["outputs"]][:-1] == (
        labels[:-1]
    )
