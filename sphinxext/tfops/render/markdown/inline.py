"""Running text. Most has no markup but code spans, and skips the much slower parser."""

import re

from sphinxext.tfops.render.content import Inline, OpLinks
from sphinxext.tfops.render.markdown.backticks import paired_backticks
from sphinxext.tfops.render.markdown.linking import linked_code, linked_words

# Each branch starts with a literal, which lets the search skip ahead.
_INLINE_MARKUP = re.compile(
    r"\\|\$|@(?:end_)?compat|<[A-Za-z/]|&#?\w++;|\]\((?i: *<?http)|\[http"
    r"|\*(?:(?<! \*)|(?! ))|_(?<![^\W_]_)[^\W_]++_(?!\w)"
)


def inlines(text: str, links: OpLinks) -> list[Inline]:
    text = paired_backticks(" ".join(filter(None, map(str.strip, text.split("\n")))))
    parts = text.split("`")
    if "``" in text or _INLINE_MARKUP.search("`".join(parts[::2])):
        from sphinxext.tfops.render.markdown.spans import parse_spans

        return parse_spans(text, links)
    content = linked_words(parts[0], links)
    for index in range(1, len(parts), 2):
        content.append(linked_code(parts[index], links))
        content += linked_words(parts[index + 1], links)
    return content
