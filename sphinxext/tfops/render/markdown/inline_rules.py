"""Inline rules for markdown-it: formulas, figures, and what only looks like emphasis."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline

from sphinxext.tfops.render.markdown.linking import URL

_Emit = Callable[[StateInline, re.Match[str]], None]

_PRODUCTS = {"numpy": "NumPy", "scipy": "SciPy", "cpp": "C++", "eager": "Eager"}

_MATH = re.compile(
    r"""\\\\?\( ( (?: [^\\`] | \\(?!\\?[()]) )++ ) \\\\?\)
    | \\\\\[ ( (?: [^\\`] | \\(?!\\[\[\]]) )++ ) \\\\\]
    | \\\\ ([A-Za-z]) \\\\
    | \$\$ ([^$`]++) \$\$
    # What sets a formula apart from $HOME/$USER, $5 or $6, and a shell's prompts:
    | (?<![\w$]) \$ (?: (?!\s) ([^$`]++) (?<!\s) | \s (?![a-z]{2}) ([^$`]++) (?<=\s) ) \$ (?![\w{(])
    """,
    re.VERBOSE,
)
_IMAGE = re.compile(
    rf"""(?:<div\b[^<>]*+>\s*+)?
    <img\b (?=[^<>]*?\ssrc=["']({URL})["']) (?=[^<>]*?\salt=["']([^<>"']*+))? [^<>]*+>
    (?:\s*+</div>)?""",
    re.VERBOSE | re.ASCII,
)
#: [address](words), where the author meant [words](address).
_SWAPPED_LINK = re.compile(rf"\[({URL})\]\((?!\s*<?(?i:http))([^()]++)\)", re.ASCII)
_TARGET = re.compile(r"\]\( *+<?http", re.IGNORECASE)
_BOLD_CODE = re.compile(r"<b>`([^`]++)`</b>")
_COMPATIBILITY = re.compile(r"@compatibility\((\w++)\)|@end_compatibility")
_DELIMITERS = re.compile(r"\*++|_++")
_EMPHASIS = re.compile(
    r"""(?<![^\s(\[]) \*{1,3}+ (?=[^\W_]|[`"\[]) | (?<=') \* (?=\w++\*)
    | (?<=[^\W_]|[`"\]).:!?]) \*{1,3}+ (?=$|[\s,:;!?)\]/-]|\.(?!\w))
    # Underscores stress one word at most: names such as _Send and __init__ are more common.
    | (?<!\w) _ (?=[^\W_]++_(?!\w)) | (?<=[^\W_]) _ (?!\w)
    """,
    re.VERBOSE,
)


def add_inline_rules(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "tensorflow_markup", _tensorflow_markup)
    parser.inline.ruler.at("link", _link)
    parser.inline.ruler.at("image", _markdown_image)


def compatibility_title(product: str) -> str:
    return f"{_PRODUCTS.get(product, product)} compatibility"


def _link(state: StateInline, silent: bool) -> bool:
    return _has_target(state, "[") and rules_inline.link(state, silent)


def _markdown_image(state: StateInline, silent: bool) -> bool:
    return _has_target(state, "![") and rules_inline.image(state, silent)


def _has_target(state: StateInline, opener: str) -> bool:
    """markdown-it doesn't validate an empty target, and so takes x[i]() for a link."""
    if not state.src.startswith(opener, state.pos):
        return False
    end = parseLinkLabel(state, state.pos + len(opener) - 1)
    return end >= 0 and bool(_TARGET.match(state.src, end))


def _math(state: StateInline, match: re.Match[str]) -> None:
    state.push("math", "", 0).content = match[match.lastindex or 0]


def _image(state: StateInline, match: re.Match[str]) -> None:
    token = state.push("image", "img", 0)
    token.attrs["src"], token.content = match[1], match[2] or ""


def _swapped_link(state: StateInline, match: re.Match[str]) -> None:
    state.push("link_open", "a", 1).attrs["href"] = match[1]
    state.pending += match[2]
    state.push("link_close", "a", -1)


def _bold_code(state: StateInline, match: re.Match[str]) -> None:
    _bold(state, "code_inline", match[1])


def _compatibility(state: StateInline, match: re.Match[str]) -> None:
    if match[1]:
        _bold(state, "text", compatibility_title(match[1]) + ":")


def _bold(state: StateInline, kind: str, text: str) -> None:
    state.push("strong_open", "strong", 1)
    state.push(kind, "", 0).content = text
    state.push("strong_close", "strong", -1)


def _literal(state: StateInline, match: re.Match[str]) -> None:
    state.pending += match[0]


_BY_FIRST_CHARACTER: dict[str, list[tuple[re.Pattern[str], _Emit]]] = {
    "\\": [(_MATH, _math)],
    "$": [(_MATH, _math)],
    "<": [(_IMAGE, _image), (_BOLD_CODE, _bold_code)],
    "[": [(_SWAPPED_LINK, _swapped_link)],
    "@": [(_COMPATIBILITY, _compatibility)],
    "*": [(_DELIMITERS, _literal)],
    "_": [(_DELIMITERS, _literal)],
}


def _tensorflow_markup(state: StateInline, silent: bool) -> bool:
    for pattern, emit in _BY_FIRST_CHARACTER.get(state.src[state.pos], ()):
        if pattern is _DELIMITERS and _EMPHASIS.match(state.src, state.pos, state.posMax):
            return False
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                emit(state, match)
            state.pos = match.end()
            return True
    return False
