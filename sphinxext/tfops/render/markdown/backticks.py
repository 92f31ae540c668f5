"""Supplies forgotten backticks, so that one slip doesn't swap code and words from there on."""

import re

_SPAN_OR_STRAY = re.compile(
    r"""\\[\\`]
    | ``++ (?: [^`]++ (?:`(?!`)[^`]*+)*+ ``++ )?
    # A pair, unless its first backtick looks like an end, or its second like a start.
    | ` (?! (?<=[\w\])]`) [\s.,] ) [^`]++ ` (?! (?<=\s`) [\w\[] )
    | (?P<stray>`)""",
    re.VERBOSE,
)
_BRACKETED = r"[\[(][^\[\]()`]{0,80}+[\])]"
_TERM = re.compile(rf"(?:\w|\.(?=\w)|{_BRACKETED})++")
_MIRROR = str.maketrans("[]()", "][)(")


def paired_backticks(text: str) -> str:
    """A lone backtick gets a partner at the far end of the term that it touches, or is escaped."""
    if "`" not in text:
        return text
    mended: list[str] = []
    done = previous_end = 0
    for match in _SPAN_OR_STRAY.finditer(text):
        start, end = match.span()
        if match["stray"]:
            # A pattern only matches forwards, so the text before is read in a mirror.
            before = _TERM.match(text[previous_end:start][::-1].translate(_MIRROR))
            after = _TERM.match(text, end)
            if before:
                start -= before.end()
                span = f"`{text[start:end]}"
            elif after:
                end = after.end()
                span = f"{text[start:end]}`"
            else:
                span = "\\`"
            mended += text[done:start], span
            done = end
        previous_end = end
    return "".join(mended) + text[done:]
