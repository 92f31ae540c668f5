"""Finds the op names and web addresses in text."""

import re

from sphinxext.tfops.render.content import Inline, Link, OpLinks, Span, code

_RAW_OPS = "tf.raw_ops."
#: Only characters that need no quoting in a link, with parentheses only in pairs.
URL = r"https?://\w(?:[\w/#%&=+~@-]|[.,:;?!]++(?=[\w/#%&=+~@-])|\([\w,.-]*+\))*+"
_CANDIDATE = re.compile(
    rf"""(?<![\w.>]) (?=[A-Z_ht]) (?:
        (?P<url>{URL})
      | (?: tf\.raw_ops\.\w++
          | [A-Z]\w*+ (?:>\w++)++
          | _[A-Z]\w++
          | [A-Z][a-z]++[A-Z\d]\w*+
          | [A-Z]++ (?:\d|(?<=[A-Z]{{2}})[a-z]{{2}}) \w*+
        ) (?!\.\w)
    )""",
    re.VERBOSE | re.ASCII,
)


def linked_code(text: str, links: OpLinks) -> Span:
    text = text.strip() or text
    return code(text, link=links(text.removeprefix(_RAW_OPS)))


def linked_words(text: str, links: OpLinks) -> list[Inline]:
    """Links only the names that can't be English: MatMul and Conv2D, but not Sum or FFT."""
    content: list[Inline] = []
    done = 0
    for match in _CANDIDATE.finditer(text):
        word = match[0]
        if link := Link(word) if match["url"] else links(word.removeprefix(_RAW_OPS)):
            content += text[done : match.start()], Span(word, link=link)
            done = match.end()
    content.append(text[done:])
    return list(filter(None, content))
