"""Recognises the layers that have no weights."""

from sphinxext.tfops.graph.layers.activations import CAPPED_RELU, activation_of
from sphinxext.tfops.graph.layers.linear import kept_axes, spatial, window_settings
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import Run, constants, dims_of, integers
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Entry

#: The activations that Keras has a layer for.
_ACTIVATION_LAYERS = {
    "relu": Kind("ReLU"),
    "relu6": Kind("ReLU", (("maximum", "up to 6"),)),
    "leaky_relu": Kind("LeakyReLU"),
    "elu": Kind("ELU"),
    "softmax": Kind("Softmax"),
}


def weightless(run: Run) -> Kind | None:
    computing = run.computing
    if not computing:
        return _rearrangement(run)
    if len(computing) == 1 and (kind := _single(run, computing[0])):
        return kind
    if run.input and (name := activation_of(run.flow, run.steps, run.input.source)):
        if name == "exponential" and not run.label:
            return None  # A loose one is more often plain arithmetic.
        if name.startswith(CAPPED_RELU):
            return Kind("ReLU", (("maximum", f"up to {name.removeprefix(CAPPED_RELU)}"),))
        general = Kind("Activation", activation=name)
        return general if run.is_named("activation") else _ACTIVATION_LAYERS.get(name, general)
    # Loose ops of these kinds may be for anything.
    return (_text(run) or _scaling(run)) if run.label else None


def _rearrangement(run: Run) -> Kind | None:
    moves = [step.op for step in run.steps if step.op not in parts.RECODINGS]
    if moves == [parts.RESHAPE]:
        is_flat = len(dims_of(run.output)) == 2 < len(dims_of(run.input))
        return Kind("Flatten" if is_flat and run.is_named("flatten") else "Reshape")
    return Kind("Permute") if moves == [parts.TRANSPOSE] and run.is_named("permute") else None


def _single(run: Run, step: Entry) -> Kind | None:
    op, rank = step.op, len(dims_of(run.input))
    if op in parts.POOLS:
        name, axes = parts.POOLS[op]
        window, strides = (spatial(step, integers(step, it)) for it in ("ksize", "strides"))
        if len(window) != axes or len(strides) != axes:
            return Kind(name.format(axes))
        kept = kept_axes(run, window, axes)
        settings = window_settings([window[it] for it in kept], [strides[it] for it in kept])
        return Kind(name.format(len(kept)), settings)
    if op in parts.GLOBAL_POOLS and 3 <= rank <= 5:
        reduced = sorted(axis % rank for axis in constants(step, 1))
        # Over one axis, the last is as likely to be the channels.
        is_spatial = reduced == [*range(1, rank - 1)] or (rank > 3 and reduced == [*range(2, rank)])
        return Kind(parts.GLOBAL_POOLS[op].format(rank - 2)) if is_spatial else None
    if op in parts.JOINS and sum(edge.source in run.flow.data for edge in step.inputs) > 1:
        return Kind(parts.JOINS[op])
    if op in parts.PADS and 3 <= rank <= 5 and len(step.inputs) == 2:
        amounts = constants(step, 1)
        is_spatial = len(amounts) == 2 * rank and not any(amounts[:2] + amounts[-2:])
        return Kind(f"ZeroPadding{rank - 2}D") if is_spatial else None
    if op in parts.RESIZES and run.label:
        name = "UpSampling2D" if run.is_named("up_sampling2d") else "Resizing"
        return Kind(name, (("interpolation", parts.RESIZES[op]),))
    return None


def _text(run: Run) -> Kind | None:
    lookups = run.of(parts.LOOKUPS)
    if len(lookups) == 1 and run.has(parts.TEXT_SPLITS):
        return Kind("TextVectorization")
    if len(lookups) == 1 and len(run.computing) <= 8 and len(lookups[0].inputs) > 1:
        is_text = "string" in (lookups[0].inputs[1].dtype, run.output.dtype)
        return Kind("StringLookup" if is_text else "IntegerLookup")
    is_hashing = run.has(parts.HASHES) and not lookups and len(run.computing) <= 4
    return Kind("Hashing") if is_hashing else None


def _scaling(run: Run) -> Kind | None:
    ops = [step.op for step in run.computing]
    if len(ops) == 2 and ops[0] == parts.MULTIPLY and ops[1] in parts.ADDS:
        is_alone = all(len(run.flow.sources[it]) == 1 < len(it.inputs) for it in run.computing)
        return Kind("Rescaling") if is_alone else None
    if len(ops) <= 8 and not run.serving_ops.isdisjoint(parts.RANDOM) and run.is_named("dropout"):
        return Kind("Dropout")
    rank = len(dims_of(run.input))
    if {*ops} == {parts.TILE} and 3 <= rank <= 5 and run.is_named(r"up_sampling\dd"):
        return Kind(f"UpSampling{rank - 2}D")
    return None
