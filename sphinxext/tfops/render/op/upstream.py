"""TensorFlow's own text on an op, as it follows our notes."""

import re
from collections.abc import Set
from functools import lru_cache

from sphinxext.tfops.render.content import Box, Content, Line, OpLinks, Span
from sphinxext.tfops.render.markdown import markdown_blocks

_FILLERS = frozenset(
    """a an the of to for in on is are be it its this that and or with as by tensor tensors input
    inputs output outputs result value values return returns compute computes given element wise
    elementwise op operation must should from""".split()
)
_LONGEST_REPEAT = 200


@lru_cache(maxsize=256)
def _words(text: str) -> Set[str]:
    words = {*re.findall(r"[^\W_]+|[-+*/<>=!^&|]{2,}| [-+*/<>=^&|] ", text.lower())}
    return {word.removesuffix("s") for word in words - _FILLERS}


def adds_to(text: str, *said: str) -> bool:
    """False where every telling word of a short text has been said already."""
    if len(text) > _LONGEST_REPEAT:
        return True
    return bool(text) and not _words(text) <= _words(" ".join(said))


def row_text(text: str, links: OpLinks) -> Box:
    blocks: list[Content] = markdown_blocks(text, links)
    mark = Span("TensorFlow:", "tf-source", tag="em")
    if blocks and isinstance(first := blocks[0], Line):
        return Box(
            [first._replace(content=[mark, " ", *first.content]), *blocks[1:]], "tf-upstream"
        )
    return Box([Line([mark]), *blocks], "tf-upstream")
