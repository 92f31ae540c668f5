"""Finds the top-level node of each variable, constant, table and asset of a SavedModel."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.wiring import Wired

_REPEAT = re.compile(r"(_\d{1,9}){1,3}$")


def object_nodes(program: Program) -> dict[int, Wired]:
    """By the object's number. The file doesn't state this, except for constants."""
    saved, main = program.graph.saved, program.main
    found = {**dict(_stated(program)), **dict(_passed_to_calls(program))}
    taken = set(found.values())
    # The rest go by likeness. Objects that are alike in all of this can swap unnoticed.
    free: dict[Hashable, list[Wired]] = defaultdict(list)
    for wired in main.nodes:
        if wired not in taken and not wired.inputs and wired.output_dtype(0) == "resource":
            for likeness in _likenesses(wired.node):
                free[likeness].append(wired)
    wanted: dict[int, tuple[Hashable, ...]] = {
        number: _variable_likenesses(one.name, (one.dtype, one.shape))
        for number, one in saved.variables.items()
    }
    for number, name in saved.creators.items():
        if creator := program.functions.get(name):
            nodes = program.body(creator).nodes
            for wired in [one for one in nodes if one.output_dtype(0) == "resource"][:1]:
                wanted[number] = _likenesses(wired.node)
    for closeness in range(3):
        for number, likenesses in wanted.items():
            alike = free[likenesses[closeness]]
            while alike and number not in found:
                if (wired := alike.pop()) not in taken:
                    found[number] = wired
                    taken.add(wired)
    return found


def _variable_likenesses(name: str, kind: Hashable) -> tuple[Hashable, ...]:
    return (0, name, kind), (1, _REPEAT.sub("", name), kind), (2, kind)


def _likenesses(node: Node) -> tuple[Hashable, ...]:
    """What to know a node by, from the most exact to the loosest."""
    attr = node.attrs.get
    if node.op == traits.HANDLE:
        return _variable_likenesses(node.name, (attr("dtype"), attr("shape")))
    types = (node.op, attr("key_dtype"), attr("value_dtype"))
    return (0, types, attr("shared_name")), (1, types), (2, node.op)


def _stated(program: Program) -> Iterator[tuple[int, Wired]]:
    main = program.main
    # An asset's path is fed once, and kept in a variable.
    kept_in = {
        wired.inputs[1].node: wired.inputs[0].node
        for wired in main.nodes
        if wired.node.op == traits.ASSIGN
        and len(wired.inputs) == 2
        and wired.inputs[1].node in program.graph.saved.asset_nodes
    }
    for number, name in program.graph.saved.nodes.items():
        if wired := main.by_name.get(kept_in.get(name, name)):
            yield number, wired


def _passed_to_calls(program: Program) -> Iterator[tuple[int, Wired]]:
    """Signatures and initialisers are called with the nodes of the objects that they capture."""
    main = program.main
    for call in main.nodes:
        if function := program.called_function(call.node):
            captures = program.graph.saved.captures.get(function.name, ())
            for number, end in zip(reversed(captures), reversed(call.inputs), strict=False):
                wired = main.by_name.get(end.node)
                if wired and wired.node.op != traits.READ:
                    yield number, wired
