"""Marks the names that are too long for a phone, so that a line may break between their words."""

import re
from collections.abc import Iterable, Iterator

from sphinxext.tfops.render.content import Box, Content, Inline, Item, Items, Line, Quote, Span

_LONG_NAME = re.compile(r"([\w.:(]{28,})")


def breakable_blocks(contents: Iterable[Content]) -> list[Content]:
    return [*map(_block, contents)]


def _block(content: Content) -> Content:
    if isinstance(content, Line):
        return content._replace(content=[*breakable_inlines(content.content)])
    if isinstance(content, Box | Item | Quote):
        return content._replace(children=breakable_blocks(content.children))
    if isinstance(content, Items):
        return content._replace(items=[*map(breakable_blocks, content.items)])
    return content


def breakable_inlines(inlines: Iterable[Inline]) -> Iterator[Inline]:
    for inline in inlines:
        if isinstance(inline, str):
            for index, part in enumerate(_LONG_NAME.split(inline)):
                yield Span(part, "tf-long") if index % 2 else part
        elif not isinstance(inline, Span):
            yield inline
        elif not isinstance(inline.content, str):
            yield inline._replace(content=[*breakable_inlines(inline.content)])
        elif _LONG_NAME.search(inline.content) and not inline.classes.endswith("tf-long"):
            yield inline._replace(classes=f"{inline.classes} tf-long".lstrip())
        else:
            yield inline
