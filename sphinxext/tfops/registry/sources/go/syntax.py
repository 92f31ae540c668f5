"""Finds the op wrappers and attribute setters in generated Go, whose layout gofmt fixes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sphinxext.tfops.errors import InputError

# A comment gives an empty token. An unclosed string ends with its line.
_TOKEN = re.compile(r'//[^\n]*+|([\w.]++|"(?:[^"\\\n]|\\.)*+"?|\S)')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_REMEDY = "copy or generate the file again"


@dataclass(frozen=True, slots=True)
class Setter:
    """The function that sets one optional attribute."""

    attr: str
    go_type: str
    comment: Sequence[str]


@dataclass(frozen=True, slots=True)
class Wrapper:
    """The function that adds one op to a graph."""

    op: str
    function: str
    comment: Sequence[str]
    #: Name → Go type, in the order of the signature.
    parameters: dict[str, str]
    outputs: dict[str, str]
    #: Parameters, in the registry's order of inputs.
    inputs: Sequence[str]
    #: Parameter → the registry's name of the attribute.
    required_attrs: dict[str, str]
    setters: Sequence[Setter]


class _Function(NamedTuple):
    line: int
    comment: list[str]
    tokens: list[str]


def parse_wrappers(text: str) -> list[Wrapper]:
    wrappers = []
    # By the type that they return, which a wrapper takes as its last parameter.
    setters: dict[str, list[Setter]] = defaultdict(list)
    for function in _functions(text):
        tokens = function.tokens
        if tokens[2:4] == ["(", "value"] and (key := _group_after(tokens, "m", "[")):
            value = _group(tokens, 2)
            attr_type = "".join(tokens[len(value) + 4 :][:1])
            setters[attr_type].append(
                Setter(key[0].strip('"'), "".join(value[1:]), function.comment)
            )
        elif tokens[2:4] == ["(", "scope"] and "opspec" in tokens:
            wrappers.append((function, _fields(_group_after(tokens, "tf.OpSpec", "{"))))
    # Handwritten functions that compute the op's name say nothing about any one op.
    return [
        _wrapper(function, spec, setters)
        for function, spec in wrappers
        if re.fullmatch(r'"[\w>]+"', "".join(spec.get("Type", ())))
    ]


def _functions(text: str) -> Iterator[_Function]:
    """Each top-level function, with the comment just above it, less the slashes."""
    comment: list[str] = []
    number, line = 0, ""
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if line.startswith("//"):
            comment.append(line[2:].removeprefix(" ").rstrip())
            continue
        if line.startswith("/*"):
            while "*/" not in line:
                _, line = next(lines, (0, "*/"))
        elif line.startswith("func "):
            body = [line]
            is_one_line = line.rstrip().endswith("}")
            while not is_one_line and line.rstrip() != "}":
                _, line = next(lines, (0, "func "))
                if line.startswith("func "):
                    raise InputError(f"this function is truncated; {_REMEDY}", number)
                body.append(line)
            yield _Function(number, comment, list(filter(None, _TOKEN.findall("\n".join(body)))))
        comment = []
    if line.strip() and not line.rstrip().endswith(("}", ")", "*/")):
        raise InputError(f"the file is truncated in the middle of a line; {_REMEDY}", number)


def _group(tokens: Sequence[str], start: int) -> Sequence[str]:
    """The tokens inside the bracket at `start`; nothing if there is none, or it stays open."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] in _CLOSERS) - (tokens[index] in _CLOSERS.values())
        if depth <= 0:
            return tokens[start + 1 : index]
    return ()


def _group_after(tokens: list[str], *lead: str) -> Sequence[str]:
    """The bracket that ends the first run of the tokens `lead`."""
    for index, token in enumerate(tokens):
        if token == lead[0] and tuple(tokens[index : index + len(lead)]) == lead:
            return _group(tokens, index + len(lead) - 1)
    return ()


def _items(tokens: Sequence[str]) -> list[list[str]]:
    """Split at the commas that no bracket encloses."""
    items: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in _CLOSERS) - (token in _CLOSERS.values())
        if token == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return list(filter(None, items))


def _fields(tokens: Sequence[str]) -> dict[str, list[str]]:
    """The ``key: value`` items of a struct or map literal."""
    return {item[0].strip('"'): item[2:] for item in _items(tokens) if len(item) > 2}


def _declared(tokens: Sequence[str]) -> dict[str, str]:
    return {item[0]: "".join(item[1:]) for item in _items(tokens)}


def _wrapper(
    function: _Function, spec: dict[str, list[str]], setters: dict[str, list[Setter]]
) -> Wrapper:
    tokens = function.tokens
    signature = _group(tokens, 2)
    parameters = _declared(signature)
    results = _declared(_group(tokens, len(signature) + 4))
    attrs = _fields(_group_after(tokens, "interface", "{", "}", "{"))
    # Either "x" or "tf.OutputList(x)".
    inputs = _items(_group_after(spec.get("Input", []), "tf.Input", "{"))
    return Wrapper(
        spec["Type"][0].strip('"'),
        tokens[1],
        function.comment,
        parameters,
        {name: go_type for name, go_type in results.items() if go_type.endswith("tf.Output")},
        [item[2] if len(item) > 2 else item[0] for item in inputs],
        {value[0]: attr for attr, value in attrs.items()},
        setters.pop(parameters.get("optional", "").removeprefix("..."), []),
    )
