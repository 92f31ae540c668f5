"""TensorFlow's Markdown as page content.

Most of it is plain sentences, so markdown-it is imported only for text that may hold markup.
"""

import re

from sphinxext.tfops.render.content import Code, Content, Inline, OpLinks
from sphinxext.tfops.render.markdown.inline import inlines
from sphinxext.tfops.render.markdown.listings import with_listings_joined
from sphinxext.tfops.render.markdown.paragraphs import paragraph

#: Longer text is shown as it stands. TensorFlow's longest description has about 5,000 characters.
MAX_LENGTH = 50_000

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_BLOCK_MARKUP = re.compile(
    r"\n *+(?:[#>|@=]|[-*+_:][-*+_:\s]|```|~~~|\$\$|\\\\\[|\d++[.)]\s|-\|)|\n\n {4}"
)


def markdown_blocks(text: str, links: OpLinks) -> list[Content]:
    text = _cleaned(text)
    if len(text) > MAX_LENGTH:
        return [Code(text)]
    if _BLOCK_MARKUP.search(f"\n\n{text}\n"):
        from sphinxext.tfops.render.markdown.blocks import parse_blocks

        return parse_blocks(text, links)
    parts = (part.strip("\n") for part in text.split("\n\n"))
    return with_listings_joined(
        [block for part in parts if part for block in paragraph(part, links)]
    )


def markdown_line(text: str, links: OpLinks) -> list[Inline]:
    text = _cleaned(text)
    return [text] if len(text) > MAX_LENGTH else inlines(text, links)


def _cleaned(text: str) -> str:
    if text.isprintable():
        return text.rstrip()
    lines = text.expandtabs(4).splitlines()
    return "\n".join([_UNPRINTABLE.sub("", line).rstrip() for line in lines])
