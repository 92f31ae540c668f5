"""Finds the texts of a custom op's members in its description.

TensorFlow takes "name: text" for a member's text only at the start of a line. Many authors indent
such lines under a heading instead, as in a Python docstring.
"""

import re
from textwrap import dedent

from sphinxext.tfops.registry.model import Op, Prose

_SECTION = re.compile(
    r"^(?:Arg(?:ument)?s?|Inputs?|Outputs?|Returns?|Attr(?:ibute)?s?|Parameters?):?\n"
    r"((?:\n*+ ++\S.*+\n?)++)",
    re.MULTILINE,
)
_ENTRY = re.compile(r"^(\w++) *+:\s", re.MULTILINE)


def with_sections_in_rows(op: Op, prose: Prose) -> Prose:
    """A section moves only if all its entries are of members that have no text yet."""
    inputs, outputs, attrs = dict(prose.inputs), dict(prose.outputs), dict(prose.attrs)
    texts_of = {
        **dict.fromkeys(op.attrs, attrs),
        **{arg.name: outputs for arg in op.outputs},
        **{arg.name: inputs for arg in op.inputs},
    }

    def move(section: re.Match[str]) -> str:
        lead, *pieces = _ENTRY.split(dedent(section[1]))
        names = pieces[::2]
        is_free = all(name in texts_of and name not in texts_of[name] for name in names)
        if lead.strip() or not is_free or len(set(names)) < len(names):
            return section[0]
        for name, text in zip(names, pieces[1::2], strict=True):
            first, _, rest = text.partition("\n")
            texts_of[name][name] = f"{first}\n{dedent(rest)}".strip()
        return "\n"

    description = _SECTION.sub(move, prose.description).strip("\n")
    return prose._replace(description=description, inputs=inputs, outputs=outputs, attrs=attrs)
