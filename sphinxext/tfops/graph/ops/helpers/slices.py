"""A StridedSlice's vectors and masks as the Python subscript that they encode."""

from collections.abc import Mapping, Sequence

MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


def subscript(
    begin: Sequence[int | str],
    end: Sequence[int | str],
    strides: Sequence[int | str],
    masks: Mapping[str, int],
) -> str:
    """The text between the brackets. A string stands for a number that is computed."""
    parts = []
    for axis, (start, stop, step) in enumerate(zip(begin, end, strides, strict=False)):
        is_set = {name for name in MASKS if masks[name] >> axis & 1}
        if "ellipsis_mask" in is_set:
            parts.append("...")
        elif "new_axis_mask" in is_set:
            parts.append("newaxis")
        elif "shrink_axis_mask" in is_set:
            parts.append(str(start))
        else:
            first = "" if "begin_mask" in is_set else start
            last = "" if "end_mask" in is_set else stop
            parts.append(f"{first}:{last}" + ("" if step == 1 else f":{step}"))
    return ", ".join(parts) or "()"
