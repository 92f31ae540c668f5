"""The names by which an author's notes and links reach the parts of a view."""

from sphinxext.tfops.graph.views.model import Entry, Terminal, View
from sphinxext.tfops.graph.views.naming import MAX_SCOPE_LENGTH


def node_targets(view: View) -> dict[str, Entry | None]:
    """Node name → the listed entry that shows it; None for a node that isn't listed.

    In the nodes view, a function's node is "function/node", with or without the counter.
    """
    targets: dict[str, Entry | None] = dict.fromkeys(view.program.main.by_name)
    for entry in reversed(view.listed):
        for edge in entry.inputs:
            if edge.source.folded:
                targets[edge.source.name] = targets[edge.source.stored_name] = entry
    targets.update((name, entry) for name, entry in view.aliases.items() if entry in view.listed)
    for block in (*view.functions.values(), view.main):
        title = block.title[:MAX_SCOPE_LENGTH]
        for entry in reversed([*block.walk()]):
            names = [entry.name]
            if block is not view.main:
                names = [entry.key.removeprefix("@"), f"{title}/{entry.name}"]
            targets.update(dict.fromkeys(names, entry if entry in view.listed else None))
    return targets


def terminal_targets(view: View) -> dict[str, Terminal]:
    """Signature key or tensor name → input or output."""
    terminals = reversed([*view.inputs, *view.outputs])
    return {name: one for one in terminals for name in (*one.tensors, one.key) if name}
