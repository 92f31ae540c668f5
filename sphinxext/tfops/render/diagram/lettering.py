"""Breaks a label into lines, and measures them without the fonts of the machine that builds."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

from sphinxext.tfops.render.diagram.labels import Label
from sphinxext.tfops.render.escaping import visible
from sphinxext.tfops.values import clipped

#: In points, as are all lengths of a diagram.
FONT_SIZE, LINE_HEIGHT, GAP = 11, 13, 7
NAME, KIND, SHAPE, REMARK = "name", "kind", "shape", "remark"
#: In ems of Helvetica, rounded up.
_WIDTHS = {
    letter: width
    for letters, width in (
        ("ijl'|", 0.23),
        (" ,.:;/[]!Ift", 0.28),
        ("r()-", 0.34),
        ("cksvxyzJ", 0.5),
        ("abdeghnopqu0123456789_?L", 0.56),
        ("×FTZ", 0.61),
        ("ABEKPSVXY", 0.67),
        ("CDHNRUw", 0.73),
        ("GOQMm", 0.84),
        ("W…@%", 1.0),
    )
    for letter in letters
}
_BOLD = 1.09
#: Where a line may break, from the best place to the worst.
_BREAKS = tuple(map(re.compile, (r"(?<=[,;…] )", r"(?<=\D )", r"(?<=/)", r"(?<=_)(?=\D)")))


class Run(NamedTuple):
    style: str
    text: str

    @property
    def width(self) -> float:
        return _ems(self.text) * FONT_SIZE * (_BOLD if self.style == NAME else 1)


@lru_cache(maxsize=1024)
def _ems(text: str) -> float:
    return sum(_WIDTHS.get(it) or (1 if east_asian_width(it) in "WF" else 0.75) for it in text)


Lines = Sequence[Sequence[Run]]


def width_of(line: Sequence[Run]) -> float:
    return sum(run.width for run in line) + GAP * (len(line) - 1)


def size_of(lines: Lines) -> tuple[float, float]:
    return max(map(width_of, lines), default=0), LINE_HEIGHT * len(lines)


def lines_of(label: Label, room: float) -> Lines:
    """Only a very long word is shortened. A shape that doesn't fit is left to the table."""
    texts = (label.name, label.kind, label.remark, label.shape)
    name, kind, remark, shape = map(Run, (NAME, KIND, REMARK, SHAPE), map(visible, texts))
    if shape.width > room:
        shape = Run(SHAPE, "")
    whole = [run for run in (name, kind, remark, shape) if run.text]
    if width_of(whole) <= room:
        return [whole]
    name = Run(NAME, " ".join(clipped(word, int(room / 3)) for word in name.text.split(" ")))
    lines = [[run] for text in (name, kind) for run in _wrapped(text, room)]
    for run in (*_wrapped(remark, room), *_wrapped(shape, room)):
        is_beside_name = run.style == SHAPE and len(lines) > 1 and lines[1][0].style != NAME
        places = [*lines[: int(is_beside_name)], *lines[-1:]]
        if line := next((it for it in places if width_of([*it, run]) <= room), None):
            line.append(run)
        else:
            lines.append([run])
    return lines


def _unbroken(run: Run, room: float, level: int) -> Iterator[str]:
    if run.width <= room or level == len(_BREAKS):
        yield clipped(run.text, max(int(room / 5), 30)) if run.width > room else run.text
    else:
        for text in _BREAKS[level].split(run.text):
            yield from _unbroken(Run(run.style, text), room, level + 1)


def _wrapped(run: Run, room: float) -> Iterator[Run]:
    line = ""
    for word in _unbroken(run, room, 0):
        if line and Run(run.style, (line + word).rstrip()).width > room:
            yield Run(run.style, line.rstrip())
            line = ""
        line += word
    if line:
        yield Run(run.style, line.rstrip())
