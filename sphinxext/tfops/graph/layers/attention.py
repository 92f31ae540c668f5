"""Recognises attention: a softmax of scores, which then weigh some values."""

from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.graph.layers.run import Run, counted_setting, dims_of, weight_dims
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Edge, Entry

#: Without projections, and with masks.
_MAX_PLAIN_STEPS = 16


def attention(run: Run) -> Kind | None:
    scores = run.of([parts.SOFTMAX])
    if len(scores) != 1 or run.has(parts.ROOTS):
        return None
    products = run.of(parts.PRODUCTS)
    if any(step.op not in parts.PRODUCTS for step in run.anchors):
        return None
    place = run.flow.position
    own = [step for step in products if step not in run.flow.anchors]
    before = [step for step in own if place[step] < place[scores[0]]]
    if len(own) - len(before) != 1 or len(before) > 1:
        return None
    if run.anchors:
        return _multi_head(run, scores[0]) if before else None
    if not run.label or len(run.weights) > 1 or len(run.computing) > _MAX_PLAIN_STEPS:
        return None
    if before:
        return Kind("Attention")
    return Kind("AdditiveAttention") if run.ops[parts.TANH] and run.ops[parts.SUM] else None


def _multi_head(run: Run, scores: Entry) -> Kind | None:
    """Queries, keys and values are projected apart or at once, and the result at most once."""
    projections, place = run.anchors, run.flow.position
    kernels = [weight_dims(run.flow.weights_of(step)[0]) for step in projections]
    last = max(place[step] for step in run.of(parts.PRODUCTS) if step not in run.flow.anchors)
    after = sum(place[step] > last for step in projections)
    shape = len(projections) - after, after
    if shape not in ((3, 0), (3, 1), (2, 1), (1, 1)) or len(run.weights) > 2 * len(projections):
        return None
    dims = dims_of(Edge(scores, 0))
    is_grouped = shape == (3, 1) and len({it[1] for it in kernels[:3] if len(it) == 3}) > 1
    name = "GroupedQueryAttention" if is_grouped else "MultiHeadAttention"
    return Kind(name, counted_setting("heads", dims[1]) if len(dims) == 4 else ())
