"""Recognises convolutions and dense layers: one product with weights, a bias, an activation."""

from collections.abc import Sequence

from sphinxext.tfops.graph.layers.activations import PRELU, activation_of
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import (
    Run,
    constants,
    counted_setting,
    dims_of,
    integers,
    is_quantized,
    weight_dims,
)
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Edge, Entry
from sphinxext.tfops.values import text_of

Settings = tuple[tuple[str, str], ...]


def linear(run: Run) -> Kind | None:
    cores = run.of(parts.ANCHORS)
    if not 0 < len(cores) <= 2 or not all(map(run.flow.weights_of, cores)):
        return None
    last = run.steps.index(cores[-1])
    before = [step for step in run.steps[:last] if step is not cores[0]]
    if any(step.op not in parts.LAYOUT and step.op not in parts.PADS for step in before):
        return _quantized_dense(run, cores[0]) if len(cores) == 1 else None
    activation = _activation(run, cores[-1], run.steps[last + 1 :])
    if activation is None:
        return None
    if len(cores) == 2:
        kind = _separable(run, *cores)
    elif cores[0].op in parts.CONVOLUTIONS:
        kind = _convolution(run, cores[0])
    else:
        kind = _dense(run, cores[0]) if cores[0].op in parts.PRODUCTS else None
    return kind and kind._replace(activation=activation)


def _activation(run: Run, core: Entry, rest: Sequence[Entry]) -> str | None:
    """None unless what follows the product is at most a bias and an activation."""
    listed = core.wired.attr("fused_ops") if core.wired else None
    names = map(text_of, listed) if isinstance(listed, tuple) else ()
    fused = next(filter(None, map(parts.FUSED_ACTIVATIONS.get, names)), "")
    end, has_bias = core, bool(listed)
    for index, step in enumerate(rest):
        is_next = run.flow.sources[step] == [end]
        if is_next and step.op in parts.ADDS and not has_bias and run.flow.weights_of(step):
            end, has_bias = step, True
        elif is_next and step.op in parts.LAYOUT:
            end = step
        else:
            found = "" if fused else activation_of(run.flow, rest[index:], end)
            return found if found not in ("", PRELU) else None
    return fused


def window_settings(
    window: Sequence[int], strides: Sequence[int], dilations: Sequence[int] = ()
) -> Settings:
    def sizes(numbers: Sequence[int]) -> str:
        return "×".join(map(str, numbers))

    settings = [("kernel", sizes(window))] if window and min(window) > 0 else []
    for name, numbers in (("stride", strides), ("dilation", dilations)):
        if any(number != 1 for number in numbers):
            settings.append(
                (name, f"{name} {sizes(numbers[:1] if len({*numbers}) == 1 else numbers)}")
            )
    return tuple(settings)


def is_channels_first(step: Entry) -> bool:
    return text_of(step.wired.attr("data_format") if step.wired else None).startswith("NC")


def spatial(step: Entry, numbers: Sequence[int]) -> Sequence[int]:
    return numbers[2:] if is_channels_first(step) else numbers[1:-1]


def kept_axes(run: Run, window: Sequence[int], axes: int) -> list[int]:
    """A layer over one axis runs as a 2D op, with an axis of size 1 put in."""
    is_widened = axes == 2 and run.has([parts.EXPAND]) and len(dims_of(run.input)) in (0, 3)
    if is_widened and len(window) == 2 and 1 in window:
        return [1 if window[0] == 1 else 0]
    return [*range(axes)]


def _convolution(run: Run, core: Entry) -> Kind | None:
    spec = parts.CONVOLUTIONS[core.op]
    if len(core.inputs) <= max(spec.data, spec.kernel):
        return None
    kernel = core.inputs[spec.kernel]
    weights = run.flow.weights_in([kernel])
    if not weights:
        return None
    dims = dims_of(kernel) or weight_dims(weights[0])
    window = dims[:-2] if len(dims) == spec.axes + 2 else ()
    kept = kept_axes(run, window, spec.axes)
    dilations = spatial(core, integers(core, "dilations"))
    for step in run.of([parts.DILATE]):
        dilations = constants(step, 1)

    def of_kept(numbers: Sequence[int]) -> Sequence[int]:
        return [numbers[axis] for axis in kept] if len(numbers) == spec.axes else numbers

    strides = spatial(core, integers(core, "strides"))
    settings = window_settings(of_kept(window), of_kept(strides), of_kept(dilations))
    if window and "Depthwise" in spec.kind:
        settings += (("multiplier", f"multiplier {dims[-1]}"),) if dims[-1] > 1 else ()
    elif window:
        is_transposed = spec.data > spec.kernel
        settings += counted_setting("filters", dims[-2 if is_transposed else -1])
        taken = dims_of(core.inputs[spec.data])
        channels = taken[1 if is_channels_first(core) else -1] if len(taken) > 2 else 0
        if not is_transposed and channels > dims[-2] > 0:
            settings += counted_setting("groups", channels // dims[-2])
    return Kind(spec.kind.format(len(kept)), settings)


def _separable(run: Run, first: Entry, second: Entry) -> Kind | None:
    if not run.label or not parts.CONVOLUTIONS.keys() >= {first.op, second.op}:
        return None
    depthwise, pointwise = _convolution(run, first), _convolution(run, second)
    if not (depthwise and pointwise) or not depthwise.name.startswith("Depthwise"):
        return None
    settings = dict(pointwise.settings)
    if not pointwise.name.startswith("Conv") or settings.get("kernel") not in ("1", "1×1"):
        return None
    filters = tuple(item for item in pointwise.settings if item[0] == "filters")
    return Kind(depthwise.name.replace("Depthwise", "Separable"), depthwise.settings + filters)


def _dense(run: Run, core: Entry) -> Kind | None:
    kernels = run.flow.weights_in(core.inputs[:2])
    if not kernels:
        return None
    if core.op == parts.EINSUM or len(weight_dims(kernels[0])) > 2 or run.is_named("einsum_dense"):
        return Kind("EinsumDense")
    units = dims_of(Edge(core, 0))[-1:] if core.inputs[0].source in run.flow.data else ()
    return Kind("Dense", counted_setting("units", units[0]) if units else ())


def _quantized_dense(run: Run, core: Entry) -> Kind | None:
    """It rounds its input to integers, and divides the product by both scales."""
    after = run.steps[run.steps.index(core) + 1 :]
    scaling = next((step for step in after[:3] if step.op in parts.DIVIDES), None)
    if core.op not in parts.PRODUCTS or scaling is None:
        return None
    if len(run.weights) > 3 or not any(map(is_quantized, run.flow.weights_of(core))):
        return None
    activation = _activation(run, scaling, after[after.index(scaling) + 1 :])
    kind = _dense(run, core)
    return kind._replace(activation=activation) if kind and activation is not None else None
