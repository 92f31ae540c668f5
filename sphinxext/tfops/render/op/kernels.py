"""The devices and types for which an op has kernels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod

from sphinxext.tfops.registry.bundled import Facts
from sphinxext.tfops.registry.model import Kernel, Op
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, code
from sphinxext.tfops.render.op.dtypes import dtype_list

#: Type attribute → dtypes. An attribute that is absent is unrestricted.
Limits = Mapping[str, Sequence[str]]

#: These are listed after the devices that go by their own names.
_DEVICES = {
    "DEFAULT": "a fallback for any device",
    "XLA_CPU_JIT": "XLA on CPU",
    "XLA_GPU_JIT": "XLA on GPU",
}
_LABELLED = " (only by kernel label)"
# These devices' kernels only launch what XLA compiled.
_LEGACY_DEVICES = ("XLA_CPU", "XLA_GPU")


def bundled_kernels(op: Op, facts: Facts) -> Content:
    kernels = [
        (_DEVICES.get(device, device) + (_LABELLED if label else ""), limits)
        for key, limits in sorted(facts.kernels.items(), key=lambda item: _place(item[0]))
        for device, _, label in [key.partition(" ")]
        if device not in _LEGACY_DEVICES
    ]
    devices = ", ".join(device for device, _ in kernels) or "none in the tensorflow wheel"
    return _kernel_fold(op, f"Kernels: {devices}", kernels, is_complete=True)


def _place(key: str) -> tuple[bool, str]:
    return key.partition(" ")[0] in _DEVICES, key


def source_kernels(op: Op, found: Sequence[Kernel]) -> Iterator[Content]:
    """Other files may register more, so nothing is said of what has no kernel."""
    groups: dict[tuple[str, tuple[str, ...]], set[tuple[str, ...]]] = defaultdict(set)
    for kernel in found:
        if kernel.device:
            device = _DEVICES.get(kernel.device, kernel.device)
            device += _LABELLED if kernel.is_labelled else ""
            device += " (in some builds)" if kernel.is_conditional else ""
            types = dict(kernel.types)
            groups[device, tuple(types)].add(tuple(types.values()))
    kernels = [
        (device, limits)
        for (device, attrs), combinations in sorted(groups.items())
        for limits in _merged(attrs, sorted(combinations))
    ]
    if kernels:
        summary = f"Kernels in its source: {', '.join(dict(kernels))}"
        if not all(kernel.device for kernel in found):
            summary += "; the list may be incomplete"
        yield _kernel_fold(op, summary, kernels, is_complete=False)


def _merged(attrs: Sequence[str], combinations: Sequence[Sequence[str]]) -> Iterable[Limits]:
    """One list of types for each attribute, if every pairing of them has a kernel."""
    columns = [sorted(set(column)) for column in zip(*combinations, strict=True)]
    if prod(map(len, columns)) == len(combinations):
        return [dict(zip(attrs, columns, strict=True))]
    return [{attr: [it] for attr, it in zip(attrs, row, strict=True)} for row in combinations]


def _kernel_fold(
    op: Op, summary: str, kernels: Sequence[tuple[str, Limits]], *, is_complete: bool
) -> Content:
    if not any(limits for _, limits in kernels):
        return Line([summary], "tf-facts")
    allowed = {name: {*map(str, attr.allowed)} for name, attr in op.attrs.items() if attr.allowed}
    # Devices that take the same types share a row.
    alike: dict[tuple[tuple[str, tuple[str, ...]], ...], list[str]] = defaultdict(list)
    for device, limits in kernels:
        usable = (
            (attr, tuple(dtype for dtype in dtypes if dtype in allowed.get(attr, dtypes)))
            for attr, dtypes in limits.items()
        )
        alike[tuple(usable)].append(device)
    # In a terminal, only the space parts a long label from the types.
    rows = [
        Line([" ", *(_by_attr(dict(types)) if types else ["any type"])], label=", ".join(devices))
        for types, devices in alike.items()
    ]
    covered = {
        attr: {dtype for _, limits in kernels for dtype in limits.get(attr, ())} for attr in allowed
    }
    everywhere = [it for it in allowed if all(it in limits for _, limits in kernels)]
    lacking = {it: sorted(rest) for it in everywhere if (rest := allowed[it] - covered[it])}
    if lacking and is_complete:
        rows.append(
            Line([" ", *_by_attr(lacking), ": allowed, but it can't run"], label="no kernel")
        )
    if surplus := {it: sorted(rest) for it in allowed if (rest := covered[it] - allowed[it])}:
        why = ": a kernel is registered, but the op's definition refuses the type"
        rows.append(Line([" ", *_by_attr(surplus), why], label="unusable"))
    return Fold([summary], rows, "tf-facts")


def _by_attr(dtypes: Limits) -> Iterator[Inline]:
    for index, (attr, listed) in enumerate(dtypes.items()):
        yield from ["; " if index else "", code(attr), " = "]
        yield from dtype_list(listed) if listed else ["none"]
