"""A few lines that load a model and call it, and that run as they are pasted."""

from sphinxext.tfops.graph.checks.finding import refusals, refusing
from sphinxext.tfops.graph.model import Format, Loader
from sphinxext.tfops.render.content import Code
from sphinxext.tfops.render.graph.calling.javascript import javascript_lines
from sphinxext.tfops.render.graph.calling.python import PythonCall
from sphinxext.tfops.render.graph.calling.samples import NoCodeError
from sphinxext.tfops.render.graph.context import GraphContext

MAX_LINES = 300


def calling_code(context: GraphContext) -> Code | None:
    analysis, view, address = context.analysis, context.view, context.address
    refused_by = {*refusing(refusals(analysis.faults))}
    # A session loads a TensorFlow 1 model that only tf.saved_model.load refuses.
    has_way = {Loader.CPP} if analysis.graph.loading.object_graph else {Loader.PYTHON}
    is_refused = refused_by not in (set(), {Loader.CPP}, has_way)
    # An output inside a function can't be fetched.
    can_fetch = view.outputs and all(one.tensors for one in view.outputs)
    if address is None or is_refused or analysis.needs.python_ops or not can_fetch:
        return None
    try:
        if analysis.graph.format is Format.TFJS:
            language, lines = "javascript", [*javascript_lines(context, address)]
        else:
            language, lines = "python", PythonCall(context, address).lines()
    except NoCodeError:
        return None
    text = "\n".join(lines)
    return Code(text, language) if text.count("\n") < MAX_LINES else None
