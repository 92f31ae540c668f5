"""TensorFlow's api_def files: prose in protobuf's text format, extended by heredocs."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.sources.files import read_text
from sphinxext.tfops.registry.sources.lines import parse_lines

_HEREDOC_START = re.compile(r"([^#\"'<]*+)<<(\w+)\s*")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


def read_api_def(path: Path, earlier: Mapping[str, Prose]) -> Source:
    """An op may be spread over files: this one adds to what `earlier` has on it."""
    prose: dict[str, Prose] = {}
    for api_def in parse_lines(_without_heredocs(read_text(path)), "ApiDefs").op:
        name = api_def.graph_op_name
        if not name:
            raise InputError("an op has no graph_op_name; add the name that it is registered under")
        base = prose.get(name) or earlier.get(name) or Prose(path.name)
        if (merged := _merge(base, api_def)) != Prose(base.origin):
            prose[name] = merged
    return Source(prose=prose)


def _merge(base: Prose, api_def: Any) -> Prose:
    def described(members: Iterable[Any]) -> dict[str, str]:
        return {member.name: member.description for member in members if member.description}

    description = api_def.description or base.description
    parts = (api_def.description_prefix, description, api_def.description_suffix)
    return Prose(
        base.origin,
        api_def.summary or base.summary,
        "\n".join(filter(None, parts)),
        {**base.inputs, **described(api_def.in_arg)},
        {**base.outputs, **described(api_def.out_arg)},
        {**base.attrs, **described(api_def.attr)},
    )


def _without_heredocs(text: str) -> str:
    """Each heredoc becomes a quoted string, and every other line keeps its number."""
    converted = []
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if not (start := _HEREDOC_START.fullmatch(line)):
            converted.append(line)
            continue
        field, terminator = start.groups()
        end = re.compile(rf"{terminator}\b\s*(?=$|[}}\],;#])")
        content = []
        for _, line in lines:
            if stop := end.match(line):
                break
            content.append(line.translate(_ESCAPES))
        else:
            raise InputError(
                f"the text opened by <<{terminator[:40]} never ends, so the file may be truncated; "
                f"end it with {terminator[:40]} at the start of a line",
                number,
            )
        literal = "\\n".join(content)
        converted += [f'{field}"{literal}"', *[""] * len(content), line[stop.end() :]]
    return "\n".join(converted)
