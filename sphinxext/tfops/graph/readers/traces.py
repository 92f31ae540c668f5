"""Picks the author's function from a trace, which has a graph for everything that ran.

That includes each eager op, and the functions that TensorFlow makes to initialize variables
and to take gradients. The graphs carry no names, so only their structure tells them apart.
"""

from collections.abc import Iterable
from typing import Any

from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.readers.convert import Parsed, node_lists

_ARGUMENTS_AND_RESULTS = (*traits.ARGUMENTS, *traits.RESULTS)


def main_function(graph_defs: Iterable[Any]) -> Parsed | None:
    """The largest, counting what it calls, so that a caller wins over a function inside it."""
    # A function that ran with other shapes is in the trace once for each.
    functions = list({_outline(it): it for it in graph_defs if not _is_eager_op(it)}.values())
    authored = [it for it in functions if not _is_initializer(it) and not _is_backward_pass(it)]
    if not (functions := authored or functions):
        return None
    chosen = f"the largest of {len(functions):,} traced functions" if len(functions) > 1 else ""
    return Parsed(Format.EVENTS, max(reversed(functions), key=_size), chosen=chosen)


def _outline(graph_def: Any) -> object:
    lists = node_lists(graph_def)
    return tuple((node.name, node.op, *node.input) for _, nodes in lists for node in nodes)


def _size(graph_def: Any) -> int:
    lists = node_lists(graph_def)
    return sum(node.op not in _ARGUMENTS_AND_RESULTS for _, nodes in lists for node in nodes)


def _is_eager_op(graph_def: Any) -> bool:
    """One node, named after its op, whose arguments have no names from Python."""
    work = [node for node in graph_def.node if node.op not in _ARGUMENTS_AND_RESULTS]
    is_from_python = any("_user_specified_name" in node.attr for node in graph_def.node)
    return len(work) <= 1 and all(node.name == node.op for node in work) and not is_from_python


def _is_initializer(graph_def: Any) -> bool:
    """It returns nothing, and every argument is a variable that it only assigns to."""
    arguments = _argument_names(graph_def)
    uses = {
        (node.op, index)
        for node in graph_def.node
        for index, name in enumerate(node.input)
        if name in arguments
    }
    returns = any(node.op in traits.RESULTS for node in graph_def.node)
    return uses == {(traits.ASSIGN, 0)} and not returns


def _is_backward_pass(graph_def: Any) -> bool:
    """Its gradients start from an argument. Those of a training step start from ones."""
    arguments = _argument_names(graph_def)
    return any(
        node.name.startswith("gradients/grad_ys_") and not arguments.isdisjoint(node.input)
        for node in graph_def.node
    )


def _argument_names(graph_def: Any) -> set[str]:
    return {node.name for node in graph_def.node if node.op in traits.ARGUMENTS}
