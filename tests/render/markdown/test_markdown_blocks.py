import pytest

from sphinxext.tfops.render.content import (
    Code,
    Formula,
    Items,
    Line,
    Link,
    Quote,
    Span,
    Table,
    TableRow,
    code,
    plain_text,
)
from sphinxext.tfops.render.markdown import MAX_LENGTH, markdown_blocks


def blocks(text):
    return markdown_blocks(text, {}.get)


def words(text):
    return Line([text])


def bold(text):
    return Line([Span([text], tag="strong")])


@pytest.mark.parametrize(
    ("label", "text", "language"),
    [
        ("", "a -> b", "text"),
        ("nonesuch", "a -> b", "text"),
        ("C++", "int a;", "c++"),
        (" python", "a", "python"),
        ("", "y = tf.blend(x)", "python"),
        ("python", ">>> 1\n1", "pycon"),
    ],
)
def test_a_fence_gets_a_known_lexer(label, text, language):
    assert blocks(f"```{label}\n{text}\n```") == [Code(text, language)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Done.\n```", [words("Done.")]),
        ("```\nf(x)\n\nThe words go on.", [Code("f(x)"), words("The words go on.")]),
        ("```\nf(x)\n```c\ng(x)\n```", [Code("f(x)"), Code("g(x)", "c")]),
        ("```\nf(x)```\nAfter.", [Code("f(x)"), words("After.")]),
        ("Use:\n\t```\n\tf(x)\n\t  g\n\t```", [words("Use:"), Code("f(x)\n  g")]),
        ("    It goes like so:\n    ```\n    f\n    ```", [words("It goes like so:"), Code("f")]),
    ],
)
def test_faulty_fences(text, expected):
    assert blocks(text) == expected


def test_an_unfenced_doctest():
    session = ">>> a = [\n...   1]\n\n>>> a\n<Thing *a*>\n# one"
    assert blocks(f"Try:\n{session}\n\nDone.") == [
        words("Try:"),
        Code(session, "pycon"),
        words("Done."),
    ]


@pytest.mark.parametrize(
    "listing",
    [
        "speed <- drag * speed_{t-1} + push\nplace -= speed *dt* 2",
        "total += a -\n    (b * c) / d\nlevel = total if |total| > cap else 0",
        "a = b * c\n\nd = a",
        "[[1, 2],\n [3, 4]]",
        "# Before rounding\n# [0.5 1.5]",
        "# One row\nout[rows[i], ...] += x",
        '"a" -> 1  // first\n"b" -> 2  // second',
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_unmarked_code_keeps_its_lines(listing, gap):
    assert blocks(f"It does this:{gap}{listing}\n\nDone.") == [
        words("It does this:"),
        Code(listing),
        words("Done."),
    ]


def test_indented_code():
    assert blocks("Run\n\n    tool $a.png $b.png") == [words("Run"), Code("tool $a.png $b.png")]
    assert blocks("Laid out as:\n    [rows, columns, planes].\nOr not.") == [
        words("Laid out as:"),
        Code("[rows, columns, planes]."),
        words("Or not."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It stops early when\nlimit = 0.",
        "A block of shape [rows * 2,\n    row_size].",
        "The count of rows, which is\n>= 0 and also\n> 1 or n\n- 1 at most.",
        "    These indented words are\n    only a sentence.",
        "[0]: first",
        "[1]: big_row count, entries > row_cap, by\n  default.",
        "The rule is as\nfollows: none.",
    ],
)
def test_a_wrapped_sentence_stays_whole(text):
    assert blocks(text) == [words(" ".join(text.split()))]


def test_unmarked_entries_become_a_list():
    assert blocks("Inputs\n  low: The least\n    value.\n  top: The most.\nOutput\n  y: Both.") == [
        words("Inputs"),
        Items(
            [[Line([code("low"), ": The least value."])], [Line([code("top"), ": The most."])]],
        ),
        words("Output"),
        Items([[Line([code("y"), ": Both."])]]),
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Both hold:\n  `a < b`\n  `b < c`", 3),
        ("A title<br>\nIts authors", 2),
        ("if fast:\n  Rows are skipped.\nif slow:\n  None are.", 2),
        ("Plus joins two\nStar repeats one\nBar picks either", 3),
    ],
)
def test_lines_that_were_broken_on_purpose(text, count):
    assert [type(block) for block in blocks(text)] == [Line] * count


@pytest.mark.parametrize("text", ["Usage\n=====", "Usage\n---", "### Usage", "# Usage"])
def test_a_heading_is_a_bold_line(text):
    assert blocks(f"{text}\n\nWords.") == [bold("Usage"), words("Words.")]


@pytest.mark.parametrize("text", ["$$a - b$$", "    $$a - b$$", "$$\na\n- b\n$$", r"\\[ a - b \\]"])
def test_a_displayed_formula(text):
    assert blocks(f"So\n{text}\nholds.") == [words("So"), Formula("a - b"), words("holds.")]


def test_an_unsafe_displayed_formula_is_shown_as_code():
    assert blocks(r"$$\def\a{b}$$") == [Code(r"\def\a{b}")]


def test_a_compatibility_note():
    assert blocks("A.\n@compatibility(scipy)\nAlike:\n * one\n@end_compatibility\nB.") == [
        words("A."),
        Quote([bold("SciPy compatibility"), words("Alike:"), Items([[words("one")]])]),
        words("B."),
    ]


def test_a_figure_and_a_stray_closing_tag():
    uri = "https://example.org/p.png"
    assert blocks(f'<div style="x">\n\n<img src="{uri}" alt="Rows">\n</div>\n\nEnd.\n</div>') == [
        Line([Span("Figure: Rows", link=Link(uri))]),
        words("End."),
    ]


def test_lists_quotes_and_tables():
    assert blocks("2. k = f(n)\n3. b\n\n> Said.\n\n| x | y |\n|---|---|\n| 1 |") == [
        Items([[words("k = f(n)")], [words("b")]], start=2),
        Quote([words("Said.")]),
        Table([["x"], ["y"]], [TableRow([["1"], []])]),
    ]


def test_deep_lists_are_flattened_and_lose_nothing():
    content = blocks("\n".join(f"{'  ' * depth}- w{depth}." for depth in range(40)))
    for depth in range(3):
        [item] = content[-1].items
        assert item[0] == words(f"w{depth}.")
        content = item
    assert all(isinstance(block, Line) for block in content)
    assert all(f"w{depth}." in repr(content) for depth in range(3, 40))


def test_line_endings_and_control_characters():
    assert blocks("\ufeffOne\x1b.\r\n \r\n- Two\r\n") == [words("One."), Items([[words("Two")]])]


def test_text_past_the_limit_is_shown_as_it_stands():
    text = "*a*" * MAX_LENGTH
    assert blocks(text) == [Code(text)]


def test_a_sentence_goes_on_after_code_without_its_comma():
    *_, last = blocks("Given\n```\n[1, 2]\n```\n, it gives three.")
    assert plain_text(last.content) == "it gives three."
