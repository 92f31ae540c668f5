"""markdown-it, set up for the Markdown that TensorFlow's authors write."""

import re

from markdown_it import MarkdownIt

from sphinxext.tfops.render.markdown.block_rules import MAX_LEVEL, add_block_rules
from sphinxext.tfops.render.markdown.inline_rules import add_inline_rules

_WEB_ADDRESS = re.compile(r"https?://\w", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Anything else is more likely an expression, such as x[i](j)."""
        return bool(_WEB_ADDRESS.match(url))


PARSER = _Parser("commonmark", {"html": False, "maxNesting": MAX_LEVEL + 4})
# A reference definition would swallow a line such as "[0]: total".
PARSER.disable(["reference", "html_block", "html_inline"])
PARSER.use(add_block_rules).use(add_inline_rules)
