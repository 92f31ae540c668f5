"""Block rules for markdown-it: TensorFlow's additions, and stricter forms of Markdown's own."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from sphinxext.tfops.render.markdown.pseudocode import is_code, is_prose

#: Past this depth of tokens, markers are text. At its own limit, markdown-it would drop the rest.
MAX_LEVEL = 16
_MAX_COLUMNS = 20
_MAX_FORMULA_LINES = 40

_FENCE = re.compile(r"(`{3,8}+|~{3,8}+) *+([^`~]*+)$")
_FORMULA = re.compile(r"\$\$([^$]++)\$\$[.,]?|\\\\\[((?:(?!\\\\[\[\]]).)++)\\\\\][.,]?", re.DOTALL)
_COMPATIBILITY = re.compile(r"@compatibility\((\w++)\)$|@end_compatibility$")
_QUOTE = re.compile(r">+ (?![-\d])")
_ARITHMETIC = re.compile(r"[-+*] [\d(]|\+ ")


def add_block_rules(parser: MarkdownIt) -> None:
    ruler = parser.block.ruler
    interrupts = ["paragraph", "blockquote"]
    # Without "code", the other rules accept any indentation, which authors use freely.
    ruler.disable(["code", "fence"])
    ruler.before("table", "delimited", _delimited, {"alt": interrupts})
    ruler.before("table", "indented", _indented)
    ruler.at("table", _table, {"alt": interrupts})
    ruler.enable("table")
    ruler.at("blockquote", _quote)
    ruler.at("list", _list, {"alt": interrupts})
    ruler.at("heading", _heading, {"alt": interrupts})
    ruler.at("lheading", _underlined_heading)
    ruler.at("paragraph", _paragraph)


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _find_line(state: StateBlock, start: int, end: int, test: Callable[[str], object]) -> int:
    """The first line that passes the test or is outside the current list item."""
    for number in range(start, end):
        line = _line(state, number)
        if test(line) or (line and state.sCount[number] < state.blkIndent):
            return number
    return end


def _ends_run(line: str) -> bool:
    return not line or bool(_FENCE.match(line) or _COMPATIBILITY.match(line))


def _push_lines(state: StateBlock, kind: str, start: int, end: int) -> bool:
    state.push(kind, "", 0).content = state.getLines(start, end, state.blkIndent, False)
    state.line = end
    return True


def _delimited(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start)
    if not line.startswith(("```", "~~~", ">>>", "$$", "\\\\[", "@")):
        return False
    if line.startswith(">>>"):
        return silent or _push_lines(
            state, "listing", start, _find_line(state, start + 1, end, _ends_run)
        )
    if fence := _FENCE.match(line):
        return silent or _fence(state, start, end, fence)
    if marker := _COMPATIBILITY.match(line):
        return silent or _compatibility(state, start, end, marker[1])
    return line[0] in "$\\" and _formula(state, start, end, silent)


def _fence(state: StateBlock, start: int, end: int, opener: re.Match[str]) -> bool:
    """A fence that is never closed ends where the sentences resume."""
    marker = opener[1]
    stop = _find_line(state, start + 1, end, lambda s: s.startswith(marker) or s.endswith(marker))
    last = _line(state, stop) if stop < end else ""
    is_closed = last.endswith(marker)
    if not is_closed:
        paragraphs = (n for n in range(start + 1, stop) if state.isEmpty(n - 1))
        stop = next((n for n in paragraphs if is_prose(_line(state, n))), stop)
    _push_lines(state, "fence", start + 1, stop + is_closed)
    token = state.tokens[-1]
    token.info = opener[2]
    if is_closed:
        token.content = token.content.rstrip(marker[0])
    return True


def _formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    lines = []
    for number in range(start, min(end, start + _MAX_FORMULA_LINES)):
        lines.append(line := _line(state, number))
        if not line or line.find("$$", 2 * (number == start)) >= 0 or "\\\\]" in line:
            break
    match = _FORMULA.fullmatch("\n".join(lines))
    if match and not silent:
        state.push("math", "", 0).content = match[1] or match[2]
        state.line = start + len(lines)
    return bool(match)


def _compatibility(state: StateBlock, start: int, end: int, product: str | None) -> bool:
    stop = start + 1
    if product:
        stop = _find_line(state, stop, end, _COMPATIBILITY.match)
        state.push("compatibility_open", "", 1).info = product
        state.md.block.tokenize(state, start + 1, stop)
        state.push("compatibility_close", "", -1)
    state.line = max(stop, state.line)
    return True


def _indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Indented lines are code, unless they open with a sentence or a list of sentences."""
    if state.level >= MAX_LEVEL:
        return _paragraph(state, start, end, silent)
    margin = state.blkIndent + 4
    if state.sCount[start] < margin or is_prose(_line(state, start)):
        return False
    stop = start + 1
    while stop < end and state.sCount[stop] >= margin and not _ends_run(_line(state, stop)):
        stop += 1
    return _push_lines(state, "listing", start, stop)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # Short rows are padded, so a table's cost is its width times its length.
    bars = _line(state, start).count("|")
    return 0 < bars <= _MAX_COLUMNS + 1 and rules_block.table(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """No quote starts within a paragraph: there ">" is a comparison on a wrapped line."""
    is_quote = bool(_QUOTE.match(_line(state, start)))
    return is_quote and rules_block.blockquote(state, start, end, silent)


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """No list starts where a wrapped line of arithmetic opens with its operator."""
    if (
        silent
        and state.sCount[start] >= state.blkIndent
        and _ARITHMETIC.match(_line(state, start))
        and not _line(state, start - 1).endswith((":", "."))
    ):
        return False
    return rules_block.list_block(state, start, end, silent)


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A single "#" starts a comment, unless it stands apart from any code."""
    line = _line(state, start)
    if not line.startswith("#"):
        return False
    if not line.startswith("##"):
        following = _line(state, start + 1) if start + 1 < end else ""
        if silent or is_code(line[1:]) or is_code(following):
            return False
    return rules_block.heading(state, start, end, silent)


def _underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A heading has one line. Under a longer paragraph, dashes are a horizontal rule."""
    return rules_block.lheading(state, start, min(end, start + 2), silent)


def _paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike Markdown's, it keeps its indentation, and a block at any indentation can end it."""
    rules = state.md.block.ruler.getRules("paragraph")
    parent, state.parentType = state.parentType, "paragraph"
    stop = start + 1
    while stop < end and not state.isEmpty(stop):
        if any(rule(state, stop, end, True) for rule in rules):
            break
        stop += 1
    state.parentType = parent
    return _push_lines(state, "paragraph", start, stop)
