import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.lexers import find_lexer_class_by_name

from sphinxext.tfops.render.content import Code, Formula, Items, Line, Link, Quote, Span, Table
from sphinxext.tfops.render.markdown import MAX_LENGTH, markdown_blocks, markdown_line
from sphinxext.tfops.render.markdown.backticks import paired_backticks
from sphinxext.tfops.render.markdown.blocks import parse_blocks
from sphinxext.tfops.render.markdown.spans import parse_spans

LINKS = {name: Link(f"#op-{name}") for name in ("MatMul", "Sum")}.get
PLAIN = [
    *"   \n.,:()[]=-'\"1",
    *("word", "The rows", "MatMul", "`Sum`", "`a * b`", "a_b", " * ", " < ", "\n\n", "\n  ", "x: "),
]
MARKUP = [
    *"`*_$\\<>#|&!{}^+~@",
    *("```", "```python", "~~~", "**", "$$", r"\\(", r"\\)", r"\\[", r"\\]", r"\input", "&lt;"),
    *("\n- ", "\n1. ", "\n> ", "\n>>> ", "\n    ", "\n# ", "\n---\n", "\n|-|-|\n", "- ", "> "),
    *("](", "![", "http://a.org", "](http://a.org)", "javascript:", "<img src='http://a.org/b'>"),
    *("<div>", "</div>", "<br>", "<b>", "\n@compatibility(x)\n", "\n@end_compatibility\n"),
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=30).map("".join)


def check_inlines(content, is_linked=False, depth=0):
    assert depth <= 4
    for item in content:
        if isinstance(item, Formula):
            assert not re.search(r"\\input|\$|\^\^|(?<!\\)[#%]", item.latex)
        elif isinstance(item, Span):
            if item.link:
                assert not is_linked
                assert re.fullmatch(r"(?i:#op-|https?://)[^\s<>\"\\{}]+", item.link.uri)
            if not isinstance(item.content, str):
                check_inlines(item.content, is_linked or bool(item.link), depth + 1)
        else:
            assert isinstance(item, str)


def check_blocks(blocks, depth=0):
    assert depth <= 4
    for block in blocks:
        match block:
            case Line(content):
                assert content
                check_inlines(content)
            case Items(items):
                assert items
                for item in items:
                    check_blocks(item, depth + 1)
            case Quote(children):
                check_blocks(children, depth + 1)
            case Code(text, language):
                assert text and find_lexer_class_by_name(language)
            case Table(head, rows):
                for cells in (head, *(row.cells for row in rows)):
                    assert len(cells) == len(head)
                    check_inlines([item for cell in cells for item in cell])
            case _:
                assert isinstance(block, Formula)
                check_inlines([block])


def check_sound(text):
    check_blocks(markdown_blocks(text, LINKS))
    check_inlines(markdown_line(text, LINKS))


def check_paths_agree(text):
    text = "\n".join(line.rstrip() for line in text.splitlines())
    assert markdown_blocks(text, LINKS) == parse_blocks(text, LINKS)
    line = " ".join(text.split())
    assert markdown_line(line, LINKS) == parse_spans(paired_backticks(line), LINKS)


@settings(max_examples=300)
@given(texts(PLAIN) | texts(PLAIN * 4 + MARKUP))
def test_the_fast_paths_agree_with_the_parser(text):
    check_paths_agree(text)


@settings(max_examples=300)
@given(texts(PLAIN + MARKUP) | st.text())
def test_any_text_gives_sound_content(text):
    check_sound(text)


@pytest.mark.parametrize(
    "piece", ["> ", "- ", "1. > ", "[", "![", "*a ", "`a ", r"\\(", "$$\n", "```a\n", "x = [\n"]
)
def test_runs_of_openers_give_sound_content(piece):
    check_sound(piece * (MAX_LENGTH // 20 // len(piece)) + "end" + " a*" * 500)
