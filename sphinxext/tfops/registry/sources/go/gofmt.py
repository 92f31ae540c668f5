"""Undoes what gofmt, since Go 1.19, does to Markdown that it takes for a Go doc comment.

It sets every indented run of lines apart as a block under one tab, so how deep the run stood
and whether blank lines surrounded it must be told from the text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from textwrap import dedent

from sphinxext.tfops.registry.sources.mending import reads_as_sentences

_QUOTES = str.maketrans({"”": "''", "“": "``"})
# What gofmt promotes to a heading when it stands alone: a capital, no punctuation to speak of.
_PROMOTED = re.compile(r"# [A-Z][^;:!?+*/=\[\]{}_^°&§~%#@<\">\\]*+(?<=[A-Za-z0-9])")
_LIST_ITEM = re.compile(r"\s*+([-*+]|\d++[.)])\s")


def was_applied(comments: Iterable[Sequence[str]]) -> bool:
    """The generator starts an indented line right after an unindented one; gofmt never does."""
    return not any(
        below.startswith("\t") and above[:1].strip()
        for comment in comments
        for above, below in pairwise(comment)
    )


def rejoin(lines: Sequence[str]) -> Sequence[str]:
    """The lines that continue an argument's first, which gofmt cut off from it."""
    if len(lines) > 1 and not lines[0] and not lines[1].startswith("\t"):
        return lines[1:]
    # Those that were indented stayed in the argument's block, under its tab.
    attached = next((i for i, line in enumerate(lines) if not line.startswith("\t")), len(lines))
    rest = lines[attached:]
    return [*(line[1:] for line in lines[:attached]), *(rest and attached and rejoin(rest) or rest)]


def restore(lines: Sequence[str]) -> list[str]:
    restored: list[str] = []
    fenced = False
    # The columns of the brackets that are open in the fenced code so far.
    brackets: list[int] = []
    joins_next = False
    for is_block, run in _runs([_straighten(line) for line in lines]):
        if not is_block:
            if joins_next and len(run) > 1 and _follows_block(run[1], fenced):
                del run[0]
            for index, line in enumerate(run):
                is_alone = not any(run[max(index - 1, 0) : index]) and run[
                    index + 1 : index + 2
                ] == [""]
                if is_alone and not fenced and _PROMOTED.fullmatch(line):
                    run[index] = line.removeprefix("# ")
        elif fenced:
            opens = restored[-2:-1] and _is_fence(restored[-2])
            depth = brackets[-1] + 1 - _indent(run[0]) if brackets else 0 if opens else 2
            run = [" " * min(depth, 60) + line if line else "" for line in run]
            _drop_blank(restored)
            joins_next = True
        else:
            run, joins_next = _unfenced_block(run, restored)
        for line in run:
            if _is_fence(line):
                fenced, brackets = not fenced, []
            elif fenced:
                _track_brackets(line, brackets)
        restored += run
    return restored


def _straighten(line: str) -> str:
    """A curly quote without its partner was two straight ones."""
    return line.translate(_QUOTES) if ("”" in line) != ("“" in line) else line


def _runs(lines: Sequence[str]) -> Iterator[tuple[bool, list[str]]]:
    """The blocks, less their tab, and the lines between them."""
    in_block = [line.startswith("\t") for line in lines]
    for index in range(1, len(lines) - 1):
        if not lines[index] and in_block[index - 1] and lines[index + 1].startswith("\t"):
            in_block[index] = True
    for is_block, pairs in groupby(zip(in_block, lines, strict=True), key=lambda pair: pair[0]):
        yield is_block, [line.removeprefix("\t") for _, line in pairs]


def _unfenced_block(block: list[str], above: list[str]) -> tuple[list[str], bool]:
    """The block as text or as code, and whether it may run on into the line below."""
    text = "\n".join(block)
    previous = above[-2] if len(above) > 1 else ""
    first_paragraph = text.split("\n\n")[0].split("```")[0]
    is_text = any(map(_is_fence, block)) or reads_as_sentences(first_paragraph)
    is_cut_off = bool(previous) and previous[-1] not in ".:" and not _is_fence(previous)
    if _LIST_ITEM.match(previous) and not previous.endswith(":") or (is_text and is_cut_off):
        _drop_blank(above)
        return ["  " + line if line else "" for line in block], True
    if is_text:
        return dedent(text).split("\n"), block[-1][-1:] not in ".`"
    return ["    " + line if line else "" for line in block], False


def _follows_block(line: str, fenced: bool) -> bool:
    if fenced:
        return not line.startswith("#")
    return line[:1].islower() or bool(_LIST_ITEM.match(line))


def _drop_blank(lines: list[str]) -> None:
    if lines and not lines[-1]:
        lines.pop()


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith("```") and line.count("```") == 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _track_brackets(line: str, brackets: list[int]) -> None:
    for column, character in enumerate(line):
        if character in "([{":
            # Nothing follows a bracket at the end of its line, so there is nothing to align to.
            brackets.append(column if column < len(line) - 1 else _indent(line) + 3)
        elif character in ")]}" and brackets:
            brackets.pop()
