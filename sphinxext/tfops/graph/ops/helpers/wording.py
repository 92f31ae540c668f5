"""Puts numbers that are given for each axis into words."""

from collections.abc import Sequence

from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import text_of

_AXES = {"N": "batch", "D": "depth", "H": "height", "W": "width", "C": "channels"}


def axis_names(wired: Wired, rank: int) -> list[str]:
    layout = text_of(wired.attr("data_format"))
    if layout in ("", "CHANNELS_LAST", "CHANNELS_FIRST"):
        space = {3: "W", 4: "HW", 5: "DHW"}.get(rank, "")
        layout = f"NC{space}" if layout == "CHANNELS_FIRST" else f"N{space}C"
    layout = layout.removesuffix("_VECT_C")
    is_known = len(layout) == rank > 2 and set(layout) <= _AXES.keys()
    return [_AXES[letter] for letter in layout] if is_known else []


def by_axis(wired: Wired, numbers: Sequence[int]) -> str:
    pairs = zip(axis_names(wired, len(numbers)), numbers, strict=False)
    return ", ".join(
        f"{axis} {number}"
        for axis, number in pairs
        if number != 1 or axis not in ("batch", "channels")
    )


def paddings_text(axes: Sequence[str], numbers: Sequence[int]) -> str:
    names = axes or [f"axis {index}" for index in range(len(numbers) // 2)]
    amounts = zip(names, numbers[::2], numbers[1::2], strict=False)
    padded = [f"{axis} gets {lo} before and {hi} after" for axis, lo, hi in amounts if lo or hi]
    return ", ".join(padded) or "no padding"
