"""Runs a graph, to see the shapes and small values that its tensors really have."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, Element, Fact
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.walks import reach

#: The ops with state that touch nothing outside the session, and never wait.
_HARMLESS = re.compile(r"Random(?!ShuffleQ).*|Truncated.*|Multinomial|TensorArray.*|Stack.*|Assert")
_FED = re.compile(r"Placeholder(V2)?|Variable(V2)?|ReadVariableOp|IteratorGetNext|QueueDequeue.*")
_MAX_FAILED_RUNS = 12


def is_true_of(fact: Fact, shape: Iterable[int], value: Any, sizes: dict[Unknown, int]) -> bool:
    """`sizes` collects what each unknown has stood for, which must be one number in one run."""

    def agree(claims: tuple[Element, ...], numbers: list[Any]) -> bool:
        def holds(claim: Element, number: Any) -> bool:
            if isinstance(claim, Unknown):
                return bool(sizes.setdefault(claim, number) == number >= 0)
            return claim is None or bool(np.isclose(claim, number, rtol=1e-6, equal_nan=True))

        return len(claims) == len(numbers) and all(map(holds, claims, numbers))

    if fact.dims is not None and not agree(fact.dims, [*shape]):
        return False
    return fact.value is None or value is None or agree(fact.value, np.ravel(value).tolist())


def as_written() -> Any:
    """A session's settings under which no optimizer rewrites the graph."""
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = -1
    config.graph_options.place_pruned_graph = True
    return config


def run_all(graph: Any, batch: int) -> dict[str, tuple[list[int], Any]]:
    """The shape, and the value if small, of each top-level tensor that a run on ones reaches.

    Each open size of an input is `batch`. The graph gains nodes.
    """
    operations = graph.get_operations()
    feeds: dict[Any, Any] = {}
    blocked = []
    for op in operations:
        if not _FED.fullmatch(op.type):
            is_risky = op.op_def.is_stateful and not _HARMLESS.fullmatch(op.type)
            if is_risky or any(arg.is_ref for arg in op.op_def.input_arg) or "File" in op.type:
                blocked.append(op)
        elif all(one.shape.rank is not None and _is_plain(one) for one in op.outputs):
            feeds.update({one: _ones(one, batch) for one in op.outputs})
        else:
            blocked.append(op)
    skipped = _after(blocked, feeds) | _in_frames(operations)
    with graph.as_default():
        fetches = {
            one: (tf.raw_ops.Shape(input=one), one if _is_small(one) else [])
            for op in operations
            for one in op.outputs
            if op not in skipped and _is_plain(one)
        }
    with tf.compat.v1.Session(graph=graph, config=as_written()) as session:
        for _ in range(_MAX_FAILED_RUNS):
            try:
                found = session.run({one.name: pair for one, pair in fetches.items()}, feeds)
            except tf.errors.OpError as error:
                if error.op is None:
                    break
                skipped = _after([error.op], feeds)
                fetches = {one: pair for one, pair in fetches.items() if one.op not in skipped}
            else:
                return {
                    name: (shape.tolist(), None if isinstance(value, list) else value)
                    for name, (shape, value) in found.items()
                }
    return {}


def _is_plain(tensor: Any) -> bool:
    return tensor.dtype.base_dtype not in (tf.resource, tf.variant)


def _is_small(tensor: Any) -> bool:
    is_whole = tensor.dtype.is_integer or tensor.dtype.is_bool
    return is_whole and (tensor.shape.num_elements() or 0) <= MAX_ELEMENTS


def _ones(tensor: Any, batch: int) -> Any:
    dims = [batch if size is None else size for size in tensor.shape]
    if tensor.dtype.base_dtype == tf.string:
        return np.full(dims, b"", object)
    return np.ones(dims, tensor.dtype.base_dtype.as_numpy_dtype)


def _after(start: list[Any], feeds: Mapping[Any, Any]) -> set[Any]:
    def followers(op: Any) -> list[Any]:
        later = [*(it for one in op.outputs for it in one.consumers()), *op._control_outputs]
        return [it for it in later if not (it.outputs and it.outputs[0] in feeds)]

    return reach(start, followers)


def _in_frames(operations: list[Any]) -> set[Any]:
    """The ops inside TensorFlow 1's loops and branches, which can't be fetched."""
    depths: dict[Any, tuple[int, int]] = {}
    for op in operations:
        before = [
            depths.get(one, (0, 0)) for one in (*(it.op for it in op.inputs), *op.control_inputs)
        ]
        loops = max((one[0] for one in before), default=0)
        branches = max((one[1] for one in before), default=0)
        loops += (op.type in traits.ENTERS) - (op.type in traits.EXITS)
        kinds = {one.op.type for one in op.inputs}
        branches += op.type in traits.SWITCHES and traits.LOOP_CONDITION not in kinds
        branches -= op.type in traits.MERGES and kinds.isdisjoint(traits.ENTERS)
        depths[op] = loops, branches
    return {op for op, depth in depths.items() if depth != (0, 0)}
