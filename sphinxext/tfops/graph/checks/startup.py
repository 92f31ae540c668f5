"""What the kernels that restore variables and fill tables ask of their nodes."""

from sphinxext.tfops.graph.checks.finding import Loaders
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.ops.loaders import REFERENCE_VARIABLES, RESTORE, TEXT_TABLE_FILLS
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import Blob, Shape, Value, counted


def check_startup_kernels(scope: Scope) -> None:
    for wired in scope.body.nodes:
        message, step = "", WHEN_RUN
        if wired.node.op == RESTORE:
            message, step = _restore_fault(scope, wired)
        elif wired.node.op in REFERENCE_VARIABLES and _is_partly_known(wired.attr("shape")):
            message = "Attribute 'shape' must give every size, or leave even the rank unknown."
        elif wired.node.op in TEXT_TABLE_FILLS:
            delimiter = wired.attr("delimiter")
            if isinstance(delimiter, Blob) or (
                isinstance(delimiter, bytes) and len(delimiter) != 1
            ):
                message = "Attribute 'delimiter' must be one byte long."
        if message:
            scope.report(step, "kernel-demand", message, wired)


def _is_partly_known(shape: Value) -> bool:
    return isinstance(shape, Shape) and -1 in (shape.dims or ())


def _restore_fault(scope: Scope, wired: Wired) -> tuple[str, Loaders]:
    """What is wrong, and which loaders see that without running it."""
    sources = [scope.body.by_name.get(name) for name, _ in wired.inputs[1:]]
    if len(sources) != 2:
        return "", WHEN_RUN
    names, slices = (source.constant if source else None for source in sources)
    if any(it and len(it.shape.dims or ()) != 1 for it in (names, slices)):
        return "Its inputs 'tensor_names' and 'shape_and_slices' must be vectors.", WHEN_RUN
    if slices and any(isinstance(it, bytes) and it and b" " not in it for it in slices.head):
        message = "Its input 'shape_and_slices' holds a string that is no shape and slice."
        return message, scope.inferring
    dtypes, count = wired.attr("dtypes"), names.shape.size if names else None
    if count is not None and isinstance(dtypes, tuple) and count != len(dtypes):
        message = f"It restores {counted(count, 'tensor')}, but 'dtypes' lists {len(dtypes):,}."
        return message, WHEN_RUN
    return "", WHEN_RUN
