"""TensorFlow's Markdown as page content."""

from sphinxext.tfops.render.content import Content, Inline, Line, OpLinks, code


def markdown_blocks(text: str, links: OpLinks) -> list[Content]:
    return [Line(markdown_line(part, links)) for part in text.split("\n\n") if part.strip()]


def markdown_line(text: str, links: OpLinks) -> list[Inline]:
    parts = enumerate(text.split("`"))
    return [code(part, link=links(part)) if index % 2 else part for index, part in parts if part]
