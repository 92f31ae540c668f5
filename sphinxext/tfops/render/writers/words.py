"""The words in content, for a search index."""

from collections.abc import Iterable, Iterator

from sphinxext.tfops.render.content import (
    Box,
    Code,
    Content,
    Fold,
    Item,
    Items,
    Line,
    Quote,
    Table,
    Tree,
    plain_text,
    rows_within,
)


def texts(contents: Iterable[Content]) -> Iterator[str]:
    for content in contents:
        if isinstance(content, Line):
            yield plain_text([content.label or "", " ", *content.content])
        elif isinstance(content, Box | Fold | Quote):
            yield from texts(content.children)
        elif isinstance(content, Item):
            yield from texts([content.head, *content.children])
        elif isinstance(content, Items):
            yield from texts(child for item in content.items for child in item)
        elif isinstance(content, Table):
            yield from (plain_text(cell) for row in content.rows for cell in row.cells)
        elif isinstance(content, Tree):
            for inner in rows_within(content.rows):
                yield from map(plain_text, inner.cells)
                yield from texts(inner.details)
        elif isinstance(content, Code):
            yield content.text
