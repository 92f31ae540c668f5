"""What the kernels that restore variables and fill tables ask of their nodes."""

from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.ops.loaders import REFERENCE_VARIABLES, RESTORE, TEXT_TABLE_FILLS
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import Blob, Shape, Value

_RULE = "kernel-demand"


def check_startup_kernels(scope: Scope) -> None:
    for wired in scope.body.nodes:
        op = wired.node.op
        if op == RESTORE and _has_a_bad_slice(scope, wired):
            message = "Its input 'shape_and_slices' holds a string that is no shape and slice."
            scope.report(scope.inferring, _RULE, message, wired)
        elif op in REFERENCE_VARIABLES and _is_partly_known(wired.attr("shape")):
            message = "Attribute 'shape' must give every size, or leave even the rank unknown."
            scope.report(WHEN_RUN, _RULE, message, wired)
        elif op in TEXT_TABLE_FILLS and _is_not_one_byte(wired.attr("delimiter")):
            scope.report(WHEN_RUN, _RULE, "Attribute 'delimiter' must be one byte long.", wired)
        elif op in TEXT_TABLE_FILLS and wired.attr("vocab_size") == 0:
            scope.report(WHEN_RUN, _RULE, "Attribute 'vocab_size' can't be 0; -1 is any.", wired)


def _has_a_bad_slice(scope: Scope, wired: Wired) -> bool:
    source = scope.body.by_name.get(wired.inputs[2].node) if len(wired.inputs) == 3 else None
    slices = source.constant.head if source and source.constant else ()
    return any(isinstance(it, bytes) and it and b" " not in it for it in slices)


def _is_partly_known(shape: Value) -> bool:
    return isinstance(shape, Shape) and -1 in (shape.dims or ())


def _is_not_one_byte(text: Value) -> bool:
    return isinstance(text, Blob) or (isinstance(text, bytes) and len(text) != 1)
