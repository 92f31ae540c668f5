"""The closing lines of an op's entry: state, gradient, versions, bindings and kernels."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.ops.traits import CALLS
from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.packages import package_of
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import python_docs
from sphinxext.tfops.render.content import (
    Content,
    Inline,
    Line,
    Link,
    OpLinks,
    Span,
    code,
    joined,
)
from sphinxext.tfops.render.op.kernels import bundled_kernels, source_kernels
from sphinxext.tfops.render.op.runtimes import runtime_exceptions, runtime_phrases

_FLAGS = {
    "is_commutative": "Commutative",
    "is_aggregate": "Aggregate (its inputs may be combined in any order)",
    "allows_uninitialized_input": "Accepts uninitialised inputs",
    "is_distributed_communication": "Communicates between devices",
}
_GRADIENTS = {
    "registered": "Has a gradient",
    "not differentiable": "Marked as not differentiable",
    "": "No gradient is registered",
}


def fact_lines(name: str, registry: Registry, links: OpLinks) -> Iterator[Content]:
    op, facts = registry.op(name), bundled.facts(name)
    items = (Span(item) for item in _facts(name, registry, links))
    yield Line([*joined(items, " · ")], "tf-facts")
    if op and facts:
        yield from runtime_exceptions(name)
        yield bundled_kernels(op, facts)
    elif op:
        yield from source_kernels(op, registry.kernels(name))


def _facts(name: str, registry: Registry, links: OpLinks) -> Iterator[Sequence[Inline]]:
    op, facts = registry.op(name), bundled.facts(name)
    if op is None:
        package = package_of(name)
        owner = package.title if package else "another package"
        yield [f"Registered by {owner}; the tensorflow wheel has no definition of it"]
        return
    if op.is_partial:
        yield ["Known only from its Go wrapper, which leaves out types and inferred attributes"]
    else:
        yield ["Stateful" if op.is_stateful else "Stateless"]
    yield from ([text] for flag, text in _FLAGS.items() if flag in op.flags)
    if name in CALLS:  # TensorFlow differentiates these with no registered gradient.
        yield ["Has a gradient if the function that it calls has one"]
    elif facts:
        yield [_GRADIENTS[facts.gradient]]
    if since := history.op_since(name):
        yield [f"In TensorFlow since {history.version_text(since)}"]
    elif facts:
        yield [f"In TensorFlow since {history.version_text(history.OLDEST)} or earlier"]
    if others := registry.other_versions(name):
        yield ["Other versions: ", *joined(code(other, link=links(other)) for other in others)]
    if facts:
        yield from ([phrase] for phrase in runtime_phrases(name))
    if facts and facts.python:
        raw = facts.python[0]
        python: list[Inline] = ["Raw op: ", code(raw, link=Link(python_docs(raw)))]
        for old, new in facts.renamed.items():
            python += [", with ", code(new), " for ", code(old)]
        yield python
    if function := registry.go_function(name):
        yield ["Go: ", code(f"op.{function}")]
