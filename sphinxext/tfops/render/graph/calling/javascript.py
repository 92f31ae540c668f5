"""The lines for TensorFlow.js."""

from collections.abc import Iterator

from sphinxext.tfops.graph.address import Address
from sphinxext.tfops.graph.views.model import Terminal
from sphinxext.tfops.registry.tfjs import executor
from sphinxext.tfops.render.graph.calling import samples
from sphinxext.tfops.render.graph.calling.ends import (
    filling_of,
    has_rank,
    listed,
    must_be_fed,
    stand_in_shape,
    wanted,
)
from sphinxext.tfops.render.graph.calling.samples import NoCodeError, quoted, sizes_for
from sphinxext.tfops.render.graph.context import GraphContext


def javascript_lines(context: GraphContext, address: Address) -> Iterator[str]:
    view, stand_in, filling = context.view, stand_in_shape(context), filling_of(context)

    def value(terminal: Terminal) -> str:
        name = samples.type_name(terminal.dtype)
        sizes = sizes_for(terminal.shape if has_rank(terminal) else stand_in, filling)
        if name == "string":
            return f'tf.fill({sizes}, "text")'
        kind = "int32" if "int" in name else "bool" if name == "bool" else ""
        return f'tf.zeros({sizes}, "{kind}")' if kind else f"tf.zeros({sizes})"

    def node(terminal: Terminal) -> str:
        if len(terminal.tensors) != 1:
            raise NoCodeError
        return quoted(terminal.tensors[0].removesuffix(":0"))

    yield from ['import * as tf from "@tensorflow/tfjs";', ""]
    yield f"const model = await tf.loadGraphModel({quoted(address.path)});"
    feeds = [f"{node(one)}: {value(one)}" for one in must_be_fed(view)]
    yield from listed("const inputs = {", feeds, "};")
    fetches = [*map(node, wanted(view))]
    # The author may fetch nodes that the signature doesn't run.
    ops = (*context.analysis.op_counts, *context.analysis.graph.web.initializer_ops)
    known = executor().ops
    is_async = any(op not in known or known[op].is_async for op in ops)
    call = "await model.executeAsync" if is_async else "model.execute"
    yield from listed(f"const outputs = {call}(inputs, [", fetches, "]);")
