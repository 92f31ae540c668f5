"""Makes text from a file harmless, whatever the format."""

import re


def visible(text: str) -> str:
    """`text` on one line, with control characters and direction overrides spelled out."""
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() else " " if letter in "\n\t\xa0" else ascii(letter)[1:-1]
        for letter in text
    )


def visible_lines(text: str) -> str:
    return "\n".join(map(visible, text.expandtabs(4).split("\n")))


_JOINT = re.compile(
    r"(?<=[a-z0-9])(?=[A-Z][a-z]|[A-Z]{3})|(?<=[A-Z]{2})(?=[A-Z][a-z])|(?<=.[_/])(?!\d)"
)
_LONGEST_UNBROKEN = 18


def name_parts(name: str) -> list[str]:
    """The words of a long name, between which a narrow column may break it."""
    return _JOINT.split(name) if len(name) > _LONGEST_UNBROKEN else [name]
