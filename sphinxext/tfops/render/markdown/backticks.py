"""Supplies forgotten backticks, so that one slip doesn't swap code and words from there on."""

import re

_SOUND = re.compile(
    r"""\\[\\`]
    | ``++ (?: [^`]++ (?:`(?!`)[^`]*+)*+ ``++ )?
    | ` (?! (?<=[\w\])]`) [\s.,] ) [^`]++ ` (?! (?<=\s`) [\w\[] )
    | `()""",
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
    done = sound = 0
    for match in _SOUND.finditer(text):
        start, end = match.span()
        if match[1] is not None:
            before = _TERM.match(text[max(done, sound) : start][::-1].translate(_MIRROR))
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
        sound = end
    return "".join(mended) + text[done:]
