import json
import re

import pytest
from projects import CUSTOM_OPS, ROOT, inventory, rows, text_of

from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.writers.mathml import formula_html


def entry(project, name, **options):
    project.page("index", project.directive("tf-op", name, **options))
    build = project.build()
    assert build.warnings == []
    return build.page().find(id=f"op-{name}")


def member(section, name):
    return text_of(section.find(id=f"{section['id']}.{name}"))


def test_an_entry_has_every_part(either_project):
    section = entry(either_project, "ConcatV2", body="My *own* words.")
    signature = text_of(section.select_one(".tf-signature"))
    assert signature == "ConcatV2(values: N × T, axis: Tidx) → output: T"
    assert "tf-op" in section["class"]
    assert text_of(section.select_one(".tf-summary"))
    assert section.find("em").get_text() == "own"
    assert (
        member(section, "N") == "N int required, minimum 2 Number of tensors in the input values."
    )
    assert "Element type of the input values and the output output." in member(section, "T")
    assert "default int32" in member(section, "Tidx")
    assert "Allowed: int32, int64" in member(section, "Tidx")
    assert "Other versions: Concat" in text_of(section)
    assert "Model-written" in text_of(section.select_one(".tf-origin"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("TopK", "refuses it in graphs of GraphDef version 7 or later. Use TopKV2."),
        ("TensorArrayConcat", "Use TensorArrayConcatV3."),
        ("Assign", "Assign(ref: ref T, value: T) → output_ref: ref T"),
        ("Assign", "Accepts uninitialised inputs"),
        ("AddN", "Commutative · Aggregate"),
        ("RandomUniform", "Stateful · Marked as not differentiable"),
        ("Sum", "tf.raw_ops.Sum, with axis for reduction_indices"),
        ("Relu", "Python: tf.nn.relu"),
        ("Relu", "In TensorFlow since 1.15 or earlier"),
        ("Conv2D", "(input: T, filter: T; strides: list(int), padding: string) → output: T"),
        ("Cast", "Cast(x: SrcT; DstT: type) → y: DstT"),
        ("TopKV2", "Allowed: all floats, all integers"),
        ("Conv2D", '"SAME" Pads so that'),
        ("Conv2D", "Kernels: CPU, GPU, XLA on CPU, XLA on GPU"),
        ("DebugNumericSummary", "default -inf"),
        ("ImageSummary", "default uint8[4] [255, 0, 0, 255]"),
        ("RangeDataset", "handle variant (dataset)"),
        ("XlaCallModule", "In TensorFlow since 2."),
        ("MatMul", "default false, since 2."),
        ("TRTEngineOp", "the tensorflow wheel has no definition"),
    ],
)
def test_facts(project, name, expected):
    assert expected in text_of(entry(project, name))


def test_the_summary_is_followed_by_python_names_and_the_example(project):
    section = entry(project, "Sum")
    python = section.select_one(".tf-summary + .tf-python")
    assert text_of(python) == "Python: tf.reduce_sum, tf.math.reduce_sum"
    example, expected = section.select_one(".tf-python + .tf-example"), example_of("Sum")
    assert example.find("pre").get_text().strip() == expected.code
    assert rows(example) == [" ".join(result) for result in expected.results]


def test_every_argument_holds_a_meaning_and_no_head_starts_with_a_comma(project):
    project.write("knead.cc", CUSTOM_OPS)
    ops = project.directive("tf-ops", category="rnn")
    project.page("index", ops, project.directive("tf-ops", source="knead.cc"))
    page = project.build().page()
    meanings = [text_of(arg.select_one(".tf-meaning")) for arg in page.select(".tf-arg")]
    assert meanings[-2:] == ["What gets folded.", "Not documented."]
    assert all(meanings)
    assert "Not documented." not in meanings[:-1]
    assert not any(text.startswith(",") for text in rows(page, ".tf-member-head > *"))


def test_our_note_leads_and_tensorflows_text_follows_unless_it_repeats(project):
    note = Registry().note("Relu")
    project.write(
        "api_def_Relu.pbtxt",
        f"""op {{ graph_op_name: "Relu" summary: "{note}" description: "Tastes of yeast."
            in_arg {{ name: "features" description: "Rye and spelt." }}
            out_arg {{ name: "activations" description: "The activations." }} }}""",
    )
    section = entry(project, "Relu", source="api_def_Relu.pbtxt")
    assert rows(section, ".tf-text > *") == ["TensorFlow’s text", "Tastes of yeast."]
    assert rows(section, ".tf-meaning + .tf-upstream") == ["TensorFlow: Rye and spelt."]


def test_a_formula_that_cannot_be_converted_stays_text():
    assert "<msup>" in formula_html("x^2", True)
    assert formula_html(r"\nosuch{<b>}", True) == r"<code>\nosuch{&lt;b&gt;}</code>"


def test_all_of_tensorflows_formulas_become_mathml(project, tf):
    project.configure(tfops_installed_prose=True)
    project.page("index", project.directive("tf-ops", category="math linalg reductions"))
    page = project.build().page()
    assert len(page.select("math")) > 60
    assert not page.select(".tf-formula > code, script[src*=mathjax]")
    assert not [it for it in rows(page, "p > code") if re.search(r"\\[a-z]{3}", it)]


def test_only_suffixes_make_versions(project):
    assert "Other versions" not in text_of(entry(project, "Conv2D"))


def test_an_allowed_dtype_without_a_kernel_is_named(project, tf):
    def lacking(op):
        return [row for row in rows(entry(project, op)) if row.startswith("no kernel")]

    def add(dtype):
        one = tf.ones([1], dtype)
        return tf.raw_ops.SparseDenseCwiseAdd(
            sp_indices=[[0]], sp_values=one, sp_shape=[1], dense=one
        )

    [row] = lacking("SparseDenseCwiseAdd")
    assert row.startswith("no kernel T = all complex, all quantized")
    assert add("float32") == 2
    with pytest.raises(tf.errors.NotFoundError):
        add("complex64")

    # Only XLA has a kernel for this type, and that counts.
    assert lacking("Erfinv") == []
    compiled = tf.function(lambda x: tf.raw_ops.Erfinv(x=x), jit_compile=True)
    assert compiled(tf.zeros([1], "bfloat16")) == 0


def test_installed_prose_is_used_and_credited(project, tf):
    project.configure(tfops_installed_prose=True)
    section = entry(project, "Sum")
    assert text_of(section.select_one(".tf-summary")) == Registry().note("Sum").replace("`", "")
    assert tf.raw_ops.Sum.__doc__.splitlines()[0] in text_of(section.select_one(".tf-text"))
    assert f"TensorFlow {tf.__version__}'s Python wrappers (Apache-2.0)" in text_of(section)


def test_a_custom_op_needs_one_directive_and_graphs_link_to_it(either_project):
    p = either_project
    p.write("knead.cc", CUSTOM_OPS)
    graph = """
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "y" op: "Bakery>Knead" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
    """
    p.page("index", p.directive("tf-graph", body=graph), p.contents("ops"))
    p.page("ops", p.directive("tf-ops", source="knead.cc"))
    build = p.build()
    assert build.warnings == []
    (section,) = build.page("ops").select(".tf-op")
    assert member(section, "turns") == "turns int default 3, minimum 1 How often to fold."
    knead = build.page().select(".tf-node")[1]
    assert knead.select_one("a:has(.tf-node-op)")["href"] == "ops.html#op-Bakery>Knead"
    assert text_of(knead.select_one(".tf-note")) == "Folds the dough over itself."
    assert "turns = 3 (default, not in the file) How often to fold." in rows(knead)


def test_ops_are_in_the_toc_search_index_and_inventory(project):
    project.page("index", project.contents("ops"))
    project.page(
        "ops", project.directive("tf-op", "Relu"), project.directive("tf-op", "Elu", no_index=True)
    )
    build = project.build()
    assert build.page().select('.toctree-wrapper a[href="ops.html#op-Relu"]')
    assert build.page("genindex").select('a[href="ops.html#op-Relu"]')
    assert re.search(r"^Relu tf:op 0 ops.html#op-\$", inventory(build.out), re.M)
    assert "Elu" not in inventory(build.out)
    index = json.loads((build.out / "searchindex.js").read_text().partition("(")[2][:-1])
    assert [found[-1] for found in index["objects"][""]] == ["Relu"]
    assert "activ" in index["terms"]  # From the output's name, which is rendered late.


def test_selection(either_project):
    p = either_project
    p.page(
        "index",
        p.directive("tf-op-index", "Bitwise* Relu", category="logic"),
        p.directive("tf-ops", "Relu* Elu", exclude="*Grad"),
    )
    build = p.build()
    assert build.warnings == []
    assert [one["id"] for one in build.page().select(".tf-op")] == ["op-Relu", "op-Relu6", "op-Elu"]
    listed = [row["id"] for row in build.page().select(".tf-op-index tbody tr")]
    assert listed == ["op-BitwiseAnd", "op-BitwiseOr", "op-BitwiseXor"]


@pytest.mark.parametrize(
    ("arguments", "options", "expected"),
    [
        (("tf-op", "Rellu"), {}, "did you mean 'Relu'"),
        (("tf-ops", "Zz*"), {}, "no op matches 'Zz*'"),
        (("tf-ops",), {"category": "maths"}, "the categories are: math, reductions"),
        (("tf-ops",), {"source": "gone.cc"}, "gone.cc: no such file"),
        (("tf-ops", "Mul"), {"category": "nn"}, "no op is left after :category:"),
        (("tf-op", "Relu*", "Mine."), {}, "a body belongs to one op"),
    ],
)
def test_a_mistake_warns_once(either_project, arguments, options, expected):
    either_project.page("index", either_project.directive(*arguments, **options))
    (warning,) = either_project.build().warnings
    assert expected in warning
    assert re.match(r"index\.\w+:[34]: WARNING", warning)


@pytest.mark.parametrize("page", ["index", "other"])
def test_documenting_ops_twice_warns_once(project, page):
    ops = project.directive("tf-ops", "Relu*")
    project.page("index", project.contents("other"), ops, ops if page == "index" else "")
    project.page("other", ops if page == "other" else "")
    (warning,) = project.build().warnings
    assert warning.startswith(f"{page}.rst:")
    assert "documents Relu, Relu6, Relu6Grad and 1 more" in warning


def test_autosectionlabel_finds_no_clash(project):
    project.configure(["sphinx.ext.autosectionlabel"])
    ops = [project.directive("tf-op", "Size", **options) for options in ({}, {"no_index": True})]
    project.page("index", ":any:`Size`", *ops, project.directive("tf-op", "Rank"), "Rank\n----")
    assert project.build().warnings == []


def test_a_member_with_an_odd_name_stays_out_of_the_inventory(project):
    project.write(
        "ops", r'op { name: "Odd" attr { name: "a\nb" } attr { name: "c" } attr { name: "c" } }'
    )
    project.page("index", project.directive("tf-ops", source="ops"))
    assert re.findall(r"^(.*) tf:member", inventory(project.build().out), re.M) == ["Odd.c"]


def test_an_op_that_its_source_left_out_warns_once_even_in_parallel(project):
    project.write("ops.cc", 'REGISTER_OP("Odd").Attr(SomeHelper());')
    names = [f"p{index}" for index in range(8)]
    project.page("index", project.contents(*names))
    for name in names:
        project.page(name, project.directive("tf-op", "Odd", source="ops.cc"))
    (warning,) = project.build(parallel=2).warnings
    assert warning.startswith("ops.cc:1: ")


def test_a_bad_source_warns_at_its_own_line_and_the_rest_is_read(project):
    project.write("ops.cc", CUSTOM_OPS + 'REGISTER_OP("Odd")\n  .Attr(SomeHelper());\n')
    project.configure(tfops_sources=["ops.cc", "gone.pbtxt"])
    project.page("index", project.directive("tf-ops", category="custom"))
    build = project.build()
    helper, gone = build.warnings
    assert helper.startswith("ops.cc:13: WARNING")
    assert gone.startswith("conf.py:6: ")
    assert [one["id"] for one in build.page().select(".tf-op")] == ["op-Bakery>Knead"]


def test_an_op_that_only_go_defines_claims_no_more_than_go_shows(project):
    project.write("wrappers.go", (ROOT / "tests" / "fixtures/sources/wrappers_new.go").read_bytes())
    project.page("index", project.directive("tf-ops", source="wrappers.go"))
    section = project.build().page().select_one(".tf-op")
    assert "Known only from its Go wrapper" in text_of(section)
    assert "Stateless" not in text_of(section)
    name = section["id"].removeprefix("op-")
    graph = f'node {{ name: "n" op: "{name}" attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}'
    project.page(
        "index",
        project.directive("tf-graph", body=graph),
        project.directive("tf-ops", source="wrappers.go"),
    )
    build = project.build()
    assert build.warnings == []
    assert not build.page().select(".tf-finding")


def test_calls_have_gradients_and_a_default_kernel_is_called_a_fallback(project):
    project.page("index", project.directive("tf-ops", "*PartitionedCall Identity"))
    page = project.build().page()
    for op in ("PartitionedCall", "StatefulPartitionedCall"):
        text = text_of(page.find(id=f"op-{op}"))
        assert "Has a gradient if the function that it calls has one" in text
        assert "minimum length 0" not in text
    assert "No gradient is registered" in text_of(page.find(id="op-TPUPartitionedCall"))
    kernels = "Kernels: CPU, GPU, TPU_SYSTEM, a fallback for any device, XLA on CPU"
    assert kernels in text_of(page.find(id="op-Identity"))
