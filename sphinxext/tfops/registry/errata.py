"""Corrections to TensorFlow's text, which is read at build time and may be false for a graph.

``errata.toml`` holds none of that text. An erratum names a run of words by their number and
digest, so it lapses as soon as one of them changes.
"""

import hashlib
import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from sphinxext.tfops.registry.bundled import DATA
from sphinxext.tfops.registry.model import Prose

_GAP = re.compile(r"(\s+)")
# The sources of one text differ in these.
_QUOTES = str.maketrans("", "", "`'\"\u201c\u201d\\")
_OPENING_DIGITS = 4


@cache
def errata() -> dict[str, dict[str, str]]:
    """``Op`` or ``Op.member`` → key → what stands for those words; nothing to leave them out."""
    by_place: dict[str, dict[str, str]] = {}
    for places, fixes in tomllib.loads((DATA / "errata.toml").read_text("utf-8")).items():
        for place in places.split():
            by_place.setdefault(place, {}).update(fixes)
    return by_place


def key_of(words: Sequence[str]) -> str:
    """The count, a checksum of the first word that rules out most runs cheaply, and a digest."""
    digest = hashlib.sha256(_plain(" ".join(words))).hexdigest()
    return f"{len(words)}-{_opening(words[0])}{digest[:8]}"


def _plain(text: str) -> bytes:
    return text.translate(_QUOTES).encode(errors="replace")


@cache
def _opening(word: str) -> str:
    return f"{zlib.crc32(_plain(word)):08x}"[:_OPENING_DIGITS]


def matches(words: Sequence[str], fixes: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and key of each run that `fixes` names. Where two overlap, the first wins."""
    lengths: dict[str, list[int]] = {}
    for key in fixes:
        length, _, digest = key.partition("-")
        lengths.setdefault(digest[:_OPENING_DIGITS], []).append(int(length))
    done = 0
    for start, opening in enumerate(map(_opening, words)):
        if opening in lengths and start >= done:
            for end in sorted((start + length for length in lengths[opening]), reverse=True):
                if end <= len(words) and (key := key_of(words[start:end])) in fixes:
                    yield start, end, key
                    done = end
                    break


def corrected_text(text: str, fixes: Mapping[str, str]) -> str:
    if not fixes or not (found := [*matches(text.split(), fixes)]):
        return text
    # Each word follows a gap, and one more gap ends the list.
    pieces = _GAP.split(f"\n{text}\n")[1:-1]
    for start, end, key in reversed(found):
        before, after = pieces[2 * start], pieces[2 * end]
        # Around words that are left out, the wider gap stays: it may end a paragraph.
        gap = max(after, before, key=lambda space: space.count("\n"))
        pieces[2 * start : 2 * end + 1] = [before, fixes[key], after] if fixes[key] else [gap]
    return "".join(pieces).lstrip("\n").rstrip()


def corrected(op: str, prose: Prose) -> Prose:
    """`prose` itself if no erratum applies."""
    by_place = errata()
    fixes = by_place.get(op, {})

    def each(texts: Mapping[str, str]) -> dict[str, str]:
        return {
            name: corrected_text(text, fixes | by_place.get(f"{op}.{name}", {}))
            for name, text in texts.items()
        }

    result = prose._replace(
        summary=corrected_text(prose.summary, fixes),
        description=corrected_text(prose.description, fixes),
        inputs=each(prose.inputs),
        outputs=each(prose.outputs),
        attrs=each(prose.attrs),
    )
    return prose if result == prose else result
