"""TensorFlow's api_def files: prose in protobuf's text format, extended by heredocs."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.proto.utf8 import require_utf8
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.sources.files import source_text

_HEREDOC_START = re.compile(r"""((?:[^#"'<]|<(?!<)|"[^"]*+"|'[^']*+')*+)<<(\w++)\s*+""")
_AFTER_TERMINATOR = re.compile(r"\s*+($|[}\],;#])")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


def read_api_def(path: Path, earlier: Mapping[str, Prose]) -> Source:
    """An op may be spread over files: this one adds to what `earlier` has on it."""
    by_name = defaultdict(list)
    for api_def in parse_lines(_without_heredocs(source_text(path)), "ApiDefs").op:
        if not api_def.graph_op_name:
            raise InputError("an op has no graph_op_name; add the name that it is registered under")
        by_name[api_def.graph_op_name].append(api_def)
    merged = (
        (name, _merge(earlier.get(name) or Prose(path.name), api_defs))
        for name, api_defs in by_name.items()
    )
    return Source(prose={name: prose for name, prose in merged if prose != Prose(prose.origin)})


def _merge(base: Prose, api_defs: Iterable[Any]) -> Prose:
    summary, description = base.summary, deque([base.description])
    inputs, outputs, attrs = dict(base.inputs), dict(base.outputs), dict(base.attrs)
    for api_def in api_defs:
        summary = api_def.summary or summary
        if api_def.description:
            description = deque([api_def.description])
        description.appendleft(api_def.description_prefix)
        description.append(api_def.description_suffix)
        for texts, members in (
            (inputs, api_def.in_arg),
            (outputs, api_def.out_arg),
            (attrs, api_def.attr),
        ):
            texts |= {member.name: member.description for member in members if member.description}
    return Prose(base.origin, summary, "\n".join(filter(None, description)), inputs, outputs, attrs)


def _without_heredocs(text: str) -> str:
    """Each heredoc becomes a quoted string, and every other line keeps its number."""
    converted = []
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if not (start := _HEREDOC_START.fullmatch(line)):
            converted.append(line)
            continue
        field, terminator = start.groups()
        content = []
        for inner_number, line in lines:
            if line.startswith(terminator) and _AFTER_TERMINATOR.match(line, len(terminator)):
                break
            content.append(require_utf8(line, inner_number).translate(_ESCAPES))
        else:
            raise InputError(
                f"the text opened by <<{terminator[:40]} never ends, so the file may be truncated; "
                f"end it with {terminator[:40]} at the start of a line",
                number,
            )
        literal = "\\n".join(content)
        converted += [f'{field}"{literal}"', *[""] * len(content), line[len(terminator) :]]
    return "\n".join(converted)
