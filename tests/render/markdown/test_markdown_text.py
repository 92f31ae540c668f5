import subprocess
import sys

import pytest

from sphinxext.tfops.render.content import Formula, Link, Span, code
from sphinxext.tfops.render.markdown import markdown_line

OPS = ("MatMul", "Conv2D", "Sum", "If", "FFT", "FFT2D", "_Send", "Acme>Blend", "FIFOQueue")
SITE = "https://example.org/a_b#c"


def line(text):
    return markdown_line(text, {name: Link(f"#op-{name}") for name in OPS}.get)


@pytest.mark.parametrize("name", ["MatMul", "Conv2D", "FFT2D", "_Send", "Acme>Blend", "FIFOQueue"])
def test_a_bare_name_that_is_not_english_is_linked(name):
    assert line(f"Like {name}.") == ["Like ", Span(name, link=Link(f"#op-{name}")), "."]


@pytest.mark.parametrize("name", ["Sum", "tf.raw_ops.Sum"])
def test_a_code_span_that_names_an_op_is_linked(name):
    assert line(f"`{name}`") == [code(name, link=Link("#op-Sum"))]


@pytest.mark.parametrize(
    "text",
    [
        "If the Sum of an FFT is NotAnOp.",
        "keras.layers.Conv2D, MatMul.cc and MatMul_1",
        "x[i](j) and [here](javascript:alert(1)) and ![a](b.png)",
        "<script>alert(1)</script> <b>bold</b> <host>:<port> <img src=x onerror=y> <a@b.org>",
        "a*b + c*d, x**2 + y**2, (a)*(b)*(c) and 2 * n *size(m) * k",
        "Changes '*left' and '*right', of shape (*, 3) or (3, *), in \"*.a\" or \"*.b\".",
        "__init__, _hidden and types_, m_{t-1} and v_{t-1}",
        "Run $TOOL $in.png, in $HOME/$USER or ${A}/${B}, for $5 or $6.",
        "*f[i]() and ![]()",
        "Split at '\\n'.",
    ],
)
def test_what_only_looks_like_markup_stays_text(text):
    assert line(text) == [text]


def test_emphasis():
    assert line("*Mind*: **this** _one_") == [
        Span(["Mind"], tag="em"),
        ": ",
        Span(["this"], tag="strong"),
        " ",
        Span(["one"], tag="em"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Takes `low, `high` too", ["Takes ", code("low"), ", ", code("high"), " too"]),
        ("Stops if done` or `n`", ["Stops if ", code("done"), " or ", code("n")]),
        ("Shape [a, b]` of `x`", ["Shape ", code("[a, b]"), " of ", code("x")]),
        ("In `[0, n - 1] for `x`.", ["In ", code("[0, n - 1]"), " for ", code("x"), "."]),
        ("Sized as `tags.", ["Sized as ", code("tags"), "."]),
        ("The `i`th of `a + b `.", ["The ", code("i"), "th of ", code("a + b"), "."]),
        ("A ` alone", ["A ` alone"]),
        ("Both ``a`b`` and ```c```", ["Both ", code("a`b"), " and ", code("c")]),
    ],
)
def test_backticks(text, expected):
    assert line(text) == expected


@pytest.mark.parametrize("text", [r"\\(x^2\\)", r"\(x^2\)", "$x^2$", "$ x^2 $", "$$x^2$$"])
def test_a_formula_in_a_line(text):
    assert line(f"Gives {text}, then `$y$`") == ["Gives ", Formula("x^{2}"), ", then ", code("$y$")]


def test_an_unsafe_formula_is_shown_as_code():
    assert line(r"\\(\input{notes}\\)") == [code(r"\input{notes}")]


@pytest.mark.parametrize("text", [f"[the guide]({SITE})", f"[{SITE}](the guide)"])
def test_a_link_in_either_order(text):
    assert line(text) == [Span(["the guide"], link=Link(SITE))]


def test_a_bare_address_leaves_its_punctuation_out():
    assert line(f"(See {SITE}.)") == ["(See ", Span(SITE, link=Link(SITE)), ".)"]


def test_no_link_inside_a_link():
    assert line(f"[MatMul `Sum` ![plot]({SITE})]({SITE})") == [
        Span(["MatMul ", code("Sum"), " ", "Figure: plot"], link=Link(SITE))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "![](https://example.org/p.png)",
        "<div style='x'>\n<img style=\"y\" src='https://example.org/p.png' alt>\n</div>",
    ],
)
def test_an_image_is_a_link(text):
    assert line(text) == [Span("Figure: p.png", link=Link("https://example.org/p.png"))]


def test_a_compatibility_note_in_a_line():
    assert line("@compatibility(numpy) Same. @end_compatibility") == [
        Span(["NumPy compatibility:"], tag="strong"),
        " Same. ",
    ]


def test_plain_text_needs_no_parser():
    script = """
import sys
from sphinxext.tfops.render.markdown import markdown_blocks, markdown_line
text = "Takes `a*b` (2 * n_rows, <= [3, 4]),\\n  like MatMul.\\n\\nNo more."
markdown_blocks(text, {}.get), markdown_line(text, {}.get)
assert "markdown_it" not in sys.modules
markdown_line("*Now* it does.", {}.get)
assert "markdown_it" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
