"""Joins the arguments of a loop's bodies with the loop's own inputs."""

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Edge, Entry


def loop_ports(owner: Entry) -> dict[Entry, int]:
    """For each argument, the number of its loop variable. Nothing if `owner` is no loop.

    Only what changes from turn to turn is an argument: the bodies take the rest from outside.
    """
    ports: dict[Entry, int] = {}
    for block in owner.blocks if owner.op in traits.LOOPS else ():
        names = block.arguments[0].body.args if block.arguments else ()
        by_name = {name: port for port, name in enumerate(names)}
        ports |= {argument: by_name[argument.local_name] for argument in block.arguments}
    return ports


def first_values(entries: list[Entry]) -> dict[Entry, Edge]:
    """What each argument of the loops among `entries` holds in the first turn."""
    return {
        argument: loop.inputs[port]
        for loop in entries
        if loop.blocks
        for argument, port in loop_ports(loop).items()
        if port < len(loop.inputs)
    }
