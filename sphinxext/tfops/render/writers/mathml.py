"""Formulas as MathML, which browsers set without a script or a network."""

from functools import lru_cache
from html import escape

from docutils.utils.math import MathError, latex2mathml

from sphinxext.tfops.render.escaping import visible


@lru_cache(maxsize=1024)
def formula_html(latex: str, is_inline: bool) -> str:
    """One that can't be converted is shown as it was written."""
    try:
        markup: str = latex2mathml.tex2mathml(visible(latex), as_block=not is_inline)
    # The converter has no one error for malformed input.
    except (MathError, LookupError, ValueError, AttributeError, TypeError, RecursionError):
        markup = f"<code>{escape(visible(latex))}</code>"
    return markup if is_inline else f'<div class="tf-formula">{markup}</div>\n'
