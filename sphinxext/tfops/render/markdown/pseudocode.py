"""Tells unmarked code from sentences, line by line."""

import re
from collections.abc import Iterator, Sequence

_COMMENT = ("#", "//")
_MARKUP = re.compile(r"`|\\\\\(|\$\$|https?://|</?(?:img|div)\b")
_LITERAL = re.compile(r"""\"[^"]*+"|(?<!\w)'[^']*+'| (?:#|//) .*+""")
_WORD = r"(?!(?:if|else|for|in|not|and|or)\b)[A-Za-z][a-z]*+"
#: Two plain words in a row.
_PHRASE = re.compile(
    rf"(?<![^\s(]){_WORD}"
    rf"(?: (?:(?:in|for|and|or|not|if) )?{_WORD}(?![\w(\[])|, [a-z]{{4,}}+ [^-+*/=])"
)
#: Three plain words in a row.
_SENTENCE = re.compile(r"(?<![^\s(])[A-Za-z][a-z']++ [a-z']++[,.:]? ++[A-Za-z][a-z']*+(?![\w(\[])")
#: The left side of an assignment or of "x ==> y", with its operator.
_STATEMENT = re.compile(
    r"""(?: [\w.']++ | \[[^=]*?\] | \([^=]*?\) | \{[^{}]*+\} | "[^"]*+" | [\])] | ,\ ){1,24}+
    \ *+ (?: <- | [-+*/:=]?= | ==> | ->\ )""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"[\[\]=+*]|\w\(|\w_\w|\.\.\.| (?:[-/]|->) |^\W++$")
_OPENS_PROSE = re.compile(r"(?:[-*]|\d++\.) |\w++: |[A-Z][a-z]++(?: [a-z]|[.:]$)")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def is_prose(line: str) -> bool:
    """Whether a line is words, even though it is set where code belongs."""
    if line.startswith(_COMMENT):
        return False
    bare = _LITERAL.sub("", line)
    if _MARKUP.search(bare):
        return True
    if _STATEMENT.match(line):
        return False
    words = _PHRASE if line.endswith(".") else _SENTENCE
    return bool(words.search(bare) or _OPENS_PROSE.match(bare))


def is_code(line: str) -> bool:
    """Whether a line can be part of some code, even though it is set where words belong."""
    line = line.lstrip()
    if line.startswith(_COMMENT):
        return True
    if not _SYMBOL.search(line) or _MARKUP.search(line):
        return False
    return not _PHRASE.search(_LITERAL.sub("", line))


def code_runs(lines: Sequence[str]) -> Iterator[range]:
    """The runs of a paragraph's lines that are code, and not just a sentence that wrapped."""
    start = 0
    while start < len(lines):
        end = start
        if _may_start(lines, start):
            while end < len(lines) and _continues(lines, start, end):
                end += 1
            if end > start and _stands_alone(lines, start, end):
                yield range(start, end)
        start = max(end, start + 1)


def _may_start(lines: Sequence[str], start: int) -> bool:
    if not start:
        return True
    above = lines[start - 1]
    return above[-1] in ":." or (above[-1] != "," and _is_inset(lines, start))


def _is_inset(lines: Sequence[str], start: int) -> bool:
    """Whether the line is indented at least two spaces further than the one above."""
    return indent_of(lines[start]) > (indent_of(lines[start - 1]) + 1 if start else 1)


def _continues(lines: Sequence[str], start: int, index: int) -> bool:
    line = lines[index]
    if index > start and indent_of(line) > indent_of(lines[start]):
        return not is_prose(line.lstrip())
    return is_code(line)


def _stands_alone(lines: Sequence[str], start: int, end: int) -> bool:
    """Whether these lines are apart from the sentences above and below them."""
    first = lines[start].lstrip()
    if end < len(lines):
        is_outset = indent_of(lines[end]) < indent_of(lines[start])
        if not is_outset and (lines[end - 1][-1] == "," or not lines[end].lstrip()[0].isupper()):
            return False
    if _STATEMENT.match(first):
        return True
    if end - start > 1:
        return not start or first.startswith((*_COMMENT, "[")) or _is_inset(lines, start)
    if start and lines[start - 1][-1] != ":":
        return _is_inset(lines, start) and (end < len(lines) or first[-1] == ",")
    return _is_inset(lines, start)
