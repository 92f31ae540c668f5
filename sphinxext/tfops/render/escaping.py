"""Makes text from a file harmless, whatever the format."""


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
