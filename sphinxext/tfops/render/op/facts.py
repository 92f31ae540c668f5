"""The closing lines of an op's entry: state, gradient, versions, bindings and kernels."""

from collections.abc import Iterator, Mapping, Sequence

from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.bundled import Facts
from sphinxext.tfops.registry.model import Op
from sphinxext.tfops.registry.packages import package_of
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import python_docs
from sphinxext.tfops.render.content import (
    Content,
    Fold,
    Inline,
    Line,
    Link,
    OpLinks,
    Span,
    code,
    joined,
)
from sphinxext.tfops.render.op.dtypes import dtype_list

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
_DEVICES = {
    "CPU labelled": "CPU (only by kernel label)",
    "DEFAULT": "any device",
    "DEFAULT labelled": "any device (only by kernel label)",
    "XLA_CPU_JIT": "XLA on CPU",
    "XLA_GPU_JIT": "XLA on GPU",
}
# These devices' kernels only launch what XLA compiled.
_LEGACY_DEVICES = ("XLA_CPU", "XLA_GPU")


def fact_lines(name: str, registry: Registry, links: OpLinks) -> Iterator[Content]:
    op, facts = registry.op(name), bundled.facts(name)
    items = (Span(item) for item in _facts(name, registry, links))
    yield Line([*joined(items, " · ")], "tf-facts")
    if op and facts:
        yield _kernels(op, facts)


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
        yield ["Stateful" if "is_stateful" in op.flags else "Stateless"]
    yield from ([text] for flag, text in _FLAGS.items() if flag in op.flags)
    if facts:
        yield [_GRADIENTS[facts.gradient]]
    if since := history.op_since(name):
        yield [f"In TensorFlow since {history.version_text(since)}"]
    elif facts:
        yield [f"In TensorFlow since {history.version_text(history.OLDEST)} or earlier"]
    if others := registry.other_versions(name):
        yield ["Other versions: ", *joined(code(other, link=links(other)) for other in others)]
    if facts and facts.python:
        names = (code(one, link=Link(python_docs(one))) for one in facts.python)
        python: list[Inline] = ["Python: ", *joined(names)]
        for old, new in facts.renamed.items():
            python += [", with ", code(new), " for ", code(old)]
        yield python
    if function := registry.go_function(name):
        yield ["Go: ", code(f"op.{function}")]


def _kernels(op: Op, facts: Facts) -> Content:
    kernels = {
        _DEVICES.get(device, device): limits
        for device, limits in facts.kernels.items()
        if device not in _LEGACY_DEVICES
    }
    summary = f"Kernels: {', '.join(kernels) or 'none in the tensorflow wheel'}"
    if not any(kernels.values()):
        return Line([summary], "tf-facts")
    # Devices that take the same types share a row.
    alike: dict[str, list[str]] = {}
    for device, limits in kernels.items():
        alike.setdefault(repr(limits), []).append(device)
    allowed = {name: {*map(str, attr.allowed)} for name, attr in op.attrs.items() if attr.allowed}
    rows = []
    for devices in alike.values():
        usable = {
            attr: [dtype for dtype in dtypes if dtype in allowed.get(attr, dtypes)]
            for attr, dtypes in kernels[devices[0]].items()
        }
        rows.append(Line([*_by_attr(usable)] or ["any type"], label=", ".join(devices)))
    covered = {
        attr: {dtype for limits in kernels.values() for dtype in limits.get(attr, ())}
        for attr in allowed
    }
    everywhere = [it for it in allowed if all(it in limits for limits in kernels.values())]
    if lacking := {it: sorted(rest) for it in everywhere if (rest := allowed[it] - covered[it])}:
        rows.append(Line([*_by_attr(lacking), ": allowed, but it can't run"], label="no kernel"))
    if surplus := {it: sorted(rest) for it in allowed if (rest := covered[it] - allowed[it])}:
        why = ": a kernel is registered, but the op's definition refuses the type"
        rows.append(Line([*_by_attr(surplus), why], label="unusable"))
    return Fold([summary], rows, "tf-facts")


def _by_attr(dtypes: Mapping[str, Sequence[str]]) -> Iterator[Inline]:
    for index, (attr, listed) in enumerate(dtypes.items()):
        yield from [
            "; " if index else "",
            code(attr),
            " = ",
            *(dtype_list(listed) if listed else ["none"]),
        ]
