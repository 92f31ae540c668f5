"""Corrections to TensorFlow's text, which is read at build time and may be false for a graph.

``errata.toml`` holds none of that text. An erratum names a run of words by their number and
digest, so it lapses as soon as one of them changes.
"""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from sphinxext.tfops.registry.bundled import DATA
from sphinxext.tfops.registry.model import Prose

_WORD = re.compile(r"\S+")
# The sources of one text differ in these.
_QUOTES = str.maketrans("", "", "`'\"\u201c\u201d\\")


@cache
def errata() -> dict[str, dict[str, str]]:
    """Op → key → what stands in the place of those words; nothing to leave them out."""
    return tomllib.loads((DATA / "errata.toml").read_text("utf-8"))


def key_of(words: Sequence[str]) -> str:
    digest = hashlib.sha256(" ".join(words).translate(_QUOTES).encode(errors="replace"))
    return f"{len(words)}-{digest.hexdigest()[:10]}"


def corrected_text(text: str, fixes: Mapping[str, str]) -> str:
    found = [*_WORD.finditer(text)]
    words = [word[0] for word in found]
    lengths = sorted({int(key.partition("-")[0]) for key in fixes}, reverse=True)
    parts, done, index = [], 0, 0
    while index < len(words):
        keys = (key_of(words[index : index + length]) for length in lengths)
        if key := next(filter(fixes.__contains__, keys), None):
            last = index + int(key.partition("-")[0]) - 1
            parts += [text[done : found[index].start()], fixes[key]]
            done, index = found[last].end(), last
            # What follows must not start its line with a space that was between sentences.
            if not fixes[key] and text[done : done + 1] == " ":
                done += 1
        index += 1
    return "".join([*parts, text[done:]]).strip("\n") if parts else text


def corrected(op: str, prose: Prose) -> Prose:
    """`prose` itself if no erratum applies."""
    if not (fixes := errata().get(op)):
        return prose

    def each(texts: Mapping[str, str]) -> dict[str, str]:
        return {name: corrected_text(text, fixes) for name, text in texts.items()}

    result = replace(
        prose,
        summary=corrected_text(prose.summary, fixes),
        description=corrected_text(prose.description, fixes),
        inputs=each(prose.inputs),
        outputs=each(prose.outputs),
        attrs=each(prose.attrs),
    )
    return prose if result == prose else result
