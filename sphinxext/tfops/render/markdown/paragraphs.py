"""Recovers the layout that Markdown would run together: code and lists that have no markers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sphinxext.tfops.render.content import Content, Items, Line, OpLinks
from sphinxext.tfops.render.markdown.inline import inlines
from sphinxext.tfops.render.markdown.listings import Listing
from sphinxext.tfops.render.markdown.pseudocode import code_runs, indent_of

_ENTRY = re.compile(
    r""" \ *+ (?: (?P<name>[a-z]\w*+(?:,\ \w++)*+)\ ?: | `[^`]++`: | "\w*+": | \[\w++\+?\]:
                | [A-Z][a-z]*+[A-Z]\w*+: | \(\w\) ) (?:\ |$)""",
    re.VERBOSE,
)
_EQUATION = re.compile(r" *+(?:`[^`]++`[.,]?$|(?:`\w++`=)?\\\\\()")
_CONDITION = re.compile(r"if .*:$")
_UNPUNCTUATED = re.compile(r" *+[A-Z][a-z].*[^.,:;]$")
_LONE_DIV = re.compile(r"^ *+</?div\b[^<>\n]*+>$", re.MULTILINE)
_BREAK = "<br>"


def paragraph(text: str, links: OpLinks, is_item: bool = False) -> list[Content | Listing]:
    """`is_item` says that the text opens a list item, where a line of code stays in line."""
    lines = list(filter(None, (_LONE_DIV.sub("", text) if "div" in text else text).split("\n")))
    if len(lines) == 1 and is_item:
        return list(_line(lines, links))
    blocks: list[Content | Listing] = []
    done = 0
    for run in code_runs(lines):
        blocks += _prose(lines[done : run.start], links)
        blocks.append(Listing("\n".join(lines[run.start : run.stop])))
        done = run.stop
    blocks += _prose(lines[done:], links)
    return blocks


def _prose(lines: Sequence[str], links: OpLinks) -> list[Content]:
    starts = _entry_starts(lines)
    if not starts:
        return _lines(lines, links)
    margin = indent_of(lines[starts[0]])
    blocks = _lines(lines[: starts[0]], links)
    items = []
    for start, limit in pairwise([*starts, len(lines)]):
        end = next((n for n in range(start, limit) if indent_of(lines[n]) < margin), limit)
        items.append(_entry(lines[start:end], links))
        if end < limit or limit == len(lines):
            blocks += Items(items), *_lines(lines[end:limit], links)
            items = []
    return blocks


def _entry_starts(lines: Sequence[str]) -> list[int]:
    """Where each of a run of "name: meaning" or "(1) step" entries starts."""
    starts = [number for number, line in enumerate(lines) if _ENTRY.match(line)]
    if not starts:
        return []
    margin = Counter(indent_of(lines[number]) for number in starts).most_common(1)[0][0]
    starts = [number for number in starts if indent_of(lines[number]) == margin]
    is_under_title = starts[0] == 1 and margin > indent_of(lines[0]) and " " not in lines[0]
    return starts if len(starts) > 1 or is_under_title else []


def _entry(lines: Sequence[str], links: OpLinks) -> list[Content]:
    first = lines[0]
    if (match := _ENTRY.match(first)) and match["name"]:
        first = f"`{match['name']}`: {first[match.end() :].lstrip()}"
    return _lines([first, *lines[1:]], links)


def _lines(lines: Sequence[str], links: OpLinks) -> list[Content]:
    is_column = len(lines) > 2 and all(map(_UNPUNCTUATED.match, lines))
    breaks = (n for n in range(1, len(lines)) if is_column or _breaks(lines[n - 1], lines[n]))
    pieces = pairwise([0, *breaks, len(lines)])
    return [block for start, end in pieces for block in _line(lines[start:end], links)]


def _breaks(above: str, below: str) -> bool:
    if above.endswith(_BREAK) or (above[-1] in ".:" and _CONDITION.match(below)):
        return True
    return bool(_EQUATION.match(below) and (above[-1] == ":" or _EQUATION.match(above)))


def _line(lines: Sequence[str], links: OpLinks) -> Iterator[Line]:
    if content := inlines("\n".join(lines).removesuffix(_BREAK), links):
        yield Line(content)
