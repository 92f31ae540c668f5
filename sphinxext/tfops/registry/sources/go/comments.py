"""Splits the comments of Go wrappers into the texts that the generator joined."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sphinxext.tfops.registry.model import Deprecation
from sphinxext.tfops.registry.sources.go import gofmt
from sphinxext.tfops.registry.sources.go.syntax import Setter, Wrapper

_DEPRECATED = re.compile(r"DEPRECATED at GraphDef version (\d{1,9}): (.*)")
_MINIMUM = re.compile(r"REQUIRES: (?:value|len\(value\)) >= (-?\d{1,18})")
_SETS = re.compile(r" sets the optional (\w+) attribute")
_DEFAULT = "If not specified, defaults to "
_NO_OUTPUTS = "Returns the created operation."
_ENTRY = re.compile(r"(\s+)(\w+)(?::\s?|$)(.*)")
# TensorFlow 1 ran the descriptions of several outputs together.
_BETWEEN_OUTPUTS = re.compile(r"(?<=[^\d\s.]\.)(?=[A-Z]|\d-?D)")


@dataclass(frozen=True, slots=True)
class WrapperComment:
    summary: str
    description: str
    #: By Go's names.
    parameters: dict[str, str]
    outputs: dict[str, str]
    deprecation: Deprecation | None


@dataclass(frozen=True, slots=True)
class SetterComment:
    #: What Go calls the attribute.
    name: str
    description: str
    #: As protobuf's text format has it.
    default: str
    minimum: int | None


def parse_setter(setter: Setter, reformatted: bool) -> SetterComment:
    lines = setter.comment
    end = _last(i for i, line in enumerate(lines) if line.startswith(_DEFAULT)) or len(lines)
    start = next((i for i, line in enumerate(lines) if line.startswith("value:")), end)
    text = (
        [lines[start].removeprefix("value:").strip(), *lines[start + 1 : end]]
        if start < end
        else []
    )
    minimum = _MINIMUM.fullmatch(lines[-1]) if lines else None
    name = _SETS.search(lines[0]) if lines else None
    return SetterComment(
        name[1] if name else setter.attr,
        _markdown(text, reformatted),
        "".join(lines[end : end + 1]).removeprefix(_DEFAULT),
        int(minimum[1]) if minimum else None,
    )


def parse_wrapper(wrapper: Wrapper, reformatted: bool) -> WrapperComment:
    lines: list[str] = []
    deprecation = None
    for line in wrapper.comment:
        if match := _DEPRECATED.fullmatch(line):
            deprecation = Deprecation(int(match[1]), match[2])
            if lines[-1:] == [""]:
                lines.pop()
        else:
            lines.append(line)

    arguments = _last(i for i, line in enumerate(lines) if line == "Arguments:")
    if arguments and not _entries(lines[arguments:], wrapper.parameters, reformatted):
        arguments = 0
    returns = _returns_line(lines, arguments, len(wrapper.outputs))
    lead = [*lines[: arguments or returns], ""]
    gap = lead.index("")
    return WrapperComment(
        _markdown(lead[:gap], reformatted),
        _markdown(lead[gap:], reformatted),
        _entries(lines[arguments:returns], wrapper.parameters, reformatted) if arguments else {},
        _outputs(lines[returns:], list(wrapper.outputs), reformatted),
        deprecation,
    )


def _last(indices: Iterable[int]) -> int:
    """0 if there is none, which is safe: the generator's own lines never come first."""
    return max(indices, default=0)


def _markdown(lines: Sequence[str], reformatted: bool) -> str:
    return "\n".join(gofmt.restore(lines) if reformatted else lines).strip("\n")


def _returns_line(lines: Sequence[str], arguments: int, outputs: int) -> int:
    """Where the generated part on the outputs starts, else the end."""
    starts = [i for i in range(arguments + 1, len(lines)) if not lines[i - 1]]
    if not outputs:
        return _last(i for i in starts if lines[i] == _NO_OUTPUTS) or len(lines)
    if outputs > 1 and (listed := _last(i for i in starts if lines[i] == "Returns:")):
        return listed
    start = _last(i for i in starts if lines[i].startswith(("Returns ", "# Returns ")))
    if not start or arguments:
        return start or len(lines)
    # With no arguments above it, it may as well be the description's own last paragraph.
    # That one reads on in lower case, where an output's text starts a sentence.
    text = "\n".join(lines[start:]).partition("Returns ")[2]
    reads_on = text[:1].islower() or text.startswith("`") or "\n\n" in text
    return len(lines) if reads_on or (outputs > 1 and not _BETWEEN_OUTPUTS.search(text)) else start


def _outputs(lines: Sequence[str], names: Sequence[str], reformatted: bool) -> dict[str, str]:
    if not lines or not names:
        return {}
    if lines[0] == "Returns:":
        return _entries(lines, names, reformatted)
    text = _markdown([lines[0].partition("Returns ")[2], *lines[1:]], reformatted)
    texts = _BETWEEN_OUTPUTS.split(text) if len(names) > 1 else [text]
    # With a piece too many or too few, any of them could land on the wrong output.
    return dict(zip(names, texts, strict=True)) if len(texts) == len(names) else {}


def _entries(lines: Sequence[str], names: Iterable[str], reformatted: bool) -> dict[str, str]:
    """The ``name: text`` entries, each with the lines that continue it."""
    wanted = set(names)
    found: dict[str, tuple[int, re.Match[str]]] = {}
    matches = [(i, m) for i, line in enumerate(lines) if (m := _ENTRY.fullmatch(line))]
    # An entry opens with a tab, unless gofmt took it for part of a list above it.
    for indents in (("\t", "\t\t"), ("    ",) if reformatted else ()):
        for index, match in matches:
            if match[1] in indents and match[2] in wanted:
                found.setdefault(match[2], (index, match))
    starts = dict(found.values())
    entries = {}
    for start, end in pairwise([*sorted(starts), len(lines)]):
        _, name, text = starts[start].groups()
        rest = lines[start + 1 : end]
        entries[name] = _markdown(
            [text, *(gofmt.rejoin(rest) if reformatted else rest)], reformatted
        )
    return entries
