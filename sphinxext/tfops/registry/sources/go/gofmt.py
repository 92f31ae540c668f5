"""Undoes what gofmt, since Go 1.19, does to Markdown that it takes for a Go doc comment.

It sets every indented run of lines apart as a block under one tab, so how deep the run stood
and whether blank lines surrounded it must be told from the text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from textwrap import dedent, indent

from sphinxext.tfops.registry.sources.mending import reads_as_sentences

_QUOTES = str.maketrans({"”": "''", "“": "``"})
# What gofmt promotes to a heading when it stands alone: a capital, no punctuation to speak of.
_PROMOTED = re.compile(r"# [A-Z][^;:!?+*/=\[\]{}_^°&§~%#@<\">\\]*+(?<=[A-Za-z0-9])")
# "- text", "1. text", "(a) text", "name: text".
_ITEM = re.compile(r"\s*+([-*+]|\d++\.|\(?\w\)|[a-z]\w*+:)\s")
_BRACKET = re.compile(r"[][(){}]")
# A shorter line wasn't broken for its length.
_FULL_LINE = 60


def was_applied(comments: Iterable[Sequence[str]]) -> bool:
    """The generator starts an indented line right after an unindented one; gofmt never does."""
    return not any(
        below.startswith("\t") and above[:1].strip()
        for comment in comments
        for above, below in pairwise(comment)
    )


def rejoin(lines: Sequence[str]) -> list[str]:
    """The lines that continue an argument's first, which gofmt cut off from it."""
    # Those that were indented stayed in the argument's block, as they were but for its tab.
    end = next((i for i, line in enumerate(lines) if line[:1] not in ("", "\t")), len(lines))
    kept = [line.removeprefix("\t") for line in lines[:end]]
    if end < len(lines) and not lines[end].startswith(("@compatibility", "*NOTE*")):
        _drop_blank(kept)
    return [*kept, *lines[end:]]


def restore(lines: Sequence[str]) -> list[str]:
    text = _Text()
    for is_block, run in _runs([_straighten(line) for line in lines]):
        if is_block:
            text.add_block(dedent("\n".join(run)))
        else:
            text.add_unindented(run)
    return text.lines


class _Text:
    """Markdown, put together from top to bottom."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._fenced = False
        self._in_doctest = False
        #: The columns of the brackets that are open in this paragraph or fence.
        self._brackets: list[int] = []
        #: Whether the last block was joined to the line above it.
        self._joined = False

    def add_unindented(self, run: list[str]) -> None:
        if self._joined and len(run) > 1 and self._continues(run[1]):
            run = run[1:]
        for above, line, below in zip(["", *run], run, [*run[1:], None], strict=False):
            if not above and below == "" and not self._fenced and _PROMOTED.fullmatch(line):
                line = line.removeprefix("# ")
            self._add(line)

    def add_block(self, block: str) -> None:
        above = self.lines[-2] if len(self.lines) > 1 else ""
        first_line = block.partition("\n")[0]
        is_text = "```" in block or reads_as_sentences(block.partition("\n\n")[0])
        self._joined = True
        if self._brackets and (self._fenced or self._in_doctest or not is_text):
            depth = min(self._brackets[-1] + 1 - _indent(first_line), _FULL_LINE)
        elif self._fenced:
            depth = 0 if _is_fence(above) else 2
        elif self._in_doctest:
            depth = 4
        elif not _runs_into(above, first_line, is_text):
            depth, self._joined = 0 if is_text else 4, False
        else:
            depth = 2
        if self._joined:
            _drop_blank(self.lines)
        for line in indent(block, " " * depth).split("\n"):
            self._add(line)

    def _continues(self, line: str) -> bool:
        """Whether this line, below a block, belongs to the same paragraph or statement."""
        if self._brackets or (self._fenced and _is_fence(line)):
            return True
        if self._fenced:
            return not self.lines[-1].endswith(("]", ")")) or line.startswith("#")
        if self._in_doctest:
            return line.startswith((">>>", "..."))
        return line[:1].islower() or bool(_ITEM.match(line))

    def _add(self, line: str) -> None:
        if not self._fenced and self.lines[-1:] == [""]:
            self._brackets, self._in_doctest = [], False
        self.lines.append(line)
        self._in_doctest |= line.startswith(">>>")
        if _is_fence(line):
            self._fenced, self._brackets = not self._fenced, []
        for bracket in _BRACKET.finditer(line):
            if bracket[0] in ")]}":
                del self._brackets[-1:]
            else:
                # What follows a bracket at the end of a line hangs, with nothing to align to.
                hangs = bracket.end() == len(line)
                self._brackets.append(_indent(line) + 3 if hangs else bracket.start())


def _runs_into(line: str, first_of_block: str, is_text: bool) -> bool:
    """Whether an indented line continued the one above it, with no blank line between."""
    if not line or line.endswith(":") or _is_fence(line) or _is_fence(first_of_block):
        return False
    if _ITEM.match(line) or line[-1] in "+&=":
        return True
    if line.endswith(".") or (" =" in first_of_block and not is_text):
        return False
    return is_text or line.endswith(",") or len(line) >= _FULL_LINE


def _straighten(line: str) -> str:
    """A curly quote without its partner was two straight ones."""
    return line.translate(_QUOTES) if ("”" in line) != ("“" in line) else line


def _runs(lines: Sequence[str]) -> Iterator[tuple[bool, list[str]]]:
    """The blocks, less their tab, and the lines between them."""
    filled = [index for index, line in enumerate(lines) if line]
    in_block = [line.startswith("\t") for line in lines]
    for above, below in pairwise(filled):
        if in_block[above] and in_block[below]:
            in_block[above:below] = [True] * (below - above)
    for is_block, pairs in groupby(zip(in_block, lines, strict=True), key=lambda pair: pair[0]):
        yield is_block, [line.removeprefix("\t") for _, line in pairs]


def _drop_blank(lines: list[str]) -> None:
    if lines[-1:] == [""]:
        lines.pop()


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith("```") and line.count("```") == 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
