"""The first sketch of a view: constants folded, and name scopes opened as far as they fit."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.sketch.colours import LAYER, colour_of
from sphinxext.tfops.graph.sketch.model import Part, PartKind, Sketch, add_arrow
from sphinxext.tfops.graph.views.groups import Group, group_by_scope
from sphinxext.tfops.graph.views.housekeeping import ASSERTION_SCOPE
from sphinxext.tfops.graph.views.model import FILTERED, Edge, Entry, View
from sphinxext.tfops.values import counted

#: Up to this many nodes, constants and variables have boxes of their own.
MAX_UNFOLDED = 16
MAX_TERMINALS = 8
# Fewer boxes than this say too little, so the largest scope opens even if it doesn't fit.
_MIN_BOXES = 10
_MAX_CONTROLS = 24
# Past this many nodes, scopes that the outputs don't need, such as gradients, stay closed.
_MAX_UNFOCUSED = 30


class _Placed(NamedTuple):
    member: Group | Entry
    scopes: tuple[str, ...]
    entries: list[Entry]


def sketch_by_scope(view: View, max_boxes: int) -> Sketch:
    entries, omissions = _drawn_entries(view, max_boxes)
    drawn = set(entries)
    inputs = {
        terminal.edge.source: terminal.key or terminal.edge.source.name
        for terminal in (view.inputs if len(view.inputs) <= MAX_TERMINALS else ())
        if terminal.edge and terminal.edge.source in drawn and not terminal.edge.source.inputs
    }
    drawn -= inputs.keys()
    members = group_by_scope([entry for entry in view.main.walk() if entry in drawn])
    for block in view.functions.values():
        if inside := [entry for entry in block.entries if entry in drawn]:
            members.append(Group(block.title, group_by_scope(inside)))

    position = {entry: index for index, entry in enumerate(entries)}
    parts = [Part(PartKind.INPUT, name, [entry]) for entry, name in inputs.items()]
    placed = _open_scopes(view, _place(members, ()), max_boxes * 3 // 5)
    parts += map(_part, sorted(placed, key=lambda one: max(map(position.__getitem__, one.entries))))
    part_of = {entry: part for part in parts for entry in part.entries}
    arrows: dict[tuple[Part, Part], Edge | None] = {}
    for tail, head, edge in _links(view, entries):
        if tail in part_of and head in part_of:
            add_arrow(arrows, part_of[tail], part_of[head], edge)

    outputs = [one for one in view.outputs if one.edge and one.edge.source in part_of]
    for terminal in outputs[:MAX_TERMINALS]:
        assert terminal.edge
        parts.append(
            Part(PartKind.OUTPUT, terminal.key or terminal.tensors[0], [terminal.edge.source])
        )
        for edge in terminal.edges:
            if edge.source in part_of:
                add_arrow(arrows, part_of[edge.source], parts[-1], edge)
    if len(outputs) > MAX_TERMINALS:
        omissions += (f"Only the first {MAX_TERMINALS} of {len(outputs):,} outputs are marked.",)
    return Sketch(parts, arrows, omissions)


def _drawn_entries(view: View, max_boxes: int) -> tuple[list[Entry], tuple[str, ...]]:
    entries = list(view.selected)
    if len(entries) <= MAX_UNFOLDED:
        return entries, ()
    omissions = []
    outputs = {edge.source for terminal in view.outputs for edge in terminal.edges}
    fixed: set[Entry] = set()
    for entry in entries:
        is_derived = entry.inputs and all(
            edge.source.is_stored or edge.source in fixed for edge in entry.inputs
        )
        # In a graph that takes no input, everything derives from constants.
        is_plumbing = entry.op in (traits.IDENTITY, traits.READ) or (
            view.inputs and entry.consumers
        )
        if entry not in outputs and (entry.is_stored or (is_derived and is_plumbing)):
            fixed.add(entry)
    if 0 < len(fixed) < len(entries):
        entries = [entry for entry in entries if entry not in fixed]
        omissions.append("Constants, variables and what follows from them alone are not drawn.")
    if len(entries) > max_boxes:
        kept = [one for one in entries if not ASSERTION_SCOPE.search(one.name) or one in outputs]
        if 0 < len(kept) < len(entries):
            entries = kept
            omissions.append("Nor are assertions." if omissions else "Assertions are not drawn.")
    if len(entries) > max_boxes and not view.is_model and FILTERED not in view.left_out:
        model = [entry for entry in entries if entry.wired in _model_nodes(view)]
        if 1 < len(model) < len(entries):
            others = counted(len(entries) - len(model), "node")
            omissions.append(f"The picture leaves out {others} that the outputs don't need.")
            entries = model
    return entries, tuple(omissions)


def _place(members: Sequence[Group | Entry], scopes: tuple[str, ...]) -> list[_Placed]:
    return [
        _Placed(member, scopes, [*member.entries()] if isinstance(member, Group) else [member])
        for member in members
    ]


def _weight(placed: _Placed) -> int:
    """Layers count for more than the arithmetic around them."""
    return sum(10 if colour_of(entry.op) == LAYER else 1 for entry in placed.entries)


def _open_scopes(view: View, placed: list[_Placed], limit: int) -> list[_Placed]:
    total = sum(len(one.entries) for one in placed)
    model = [entry for one in placed for entry in one.entries if entry.wired in _model_nodes(view)]
    is_focused = total > _MAX_UNFOCUSED and len(model) > 1
    # Where the top-level graph does the work, functions are its input pipeline.
    own_work = [entry for entry in model if entry.body.function is None]
    focus = set(own_work if not view.is_model and len(own_work) > len(model) / 3 else model)

    def may_open(one: _Placed) -> bool:
        return isinstance(one.member, Group) and not (is_focused and focus.isdisjoint(one.entries))

    def opened(one: _Placed) -> list[_Placed]:
        if isinstance(one.member, Group) and may_open(one):
            return _place(one.member.members, (*one.scopes, one.member.label))
        return [one]

    whole = sum(map(_weight, placed))
    while groups := [*filter(may_open, placed)]:
        largest = max(groups, key=_weight)
        # A whole level at a time, so that like scopes look alike.
        level = [inner for one in placed for inner in opened(one)]
        if len(level) <= limit:
            placed = level
        elif _weight(largest) > whole / 3 or len(placed) < _MIN_BOXES:
            placed = [new for one in placed for new in (opened(one) if one is largest else [one])]
        else:
            break
    return placed


def _part(placed: _Placed) -> Part:
    member, scopes, entries = placed
    if isinstance(member, Group):
        return Part(PartKind.SCOPE, member.label, entries, scopes)
    # Within a function, the outermost scope is the function's name and no part of the node's.
    prefixes = ("/".join(scopes) + "/", "/".join(scopes[1:]) + "/")
    prefix = next((one for one in prefixes if f"{member.name}/".startswith(one)), "")
    # An If or a While is named like the scope of its bodies.
    name = member.name[len(prefix) :] or member.name.rpartition("/")[2]
    return Part(PartKind.OP, name, entries, scopes)


def _links(view: View, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry, Edge | None]]:
    drawn = set(entries)
    first_drawn = {
        name: next((entry for entry in block.entries if entry in drawn), None)
        for name, block in view.functions.items()
    }
    for entry in entries:
        yield from ((edge.source, entry, edge) for edge in entry.inputs)
        # A traced function ends in a NoOp that waits for every read of a variable.
        if len(entry.controls) <= _MAX_CONTROLS:
            yield from ((other, entry, None) for other in entry.controls)
        for block in entry.blocks:
            # A loop feeds its body; a branch reads outer tensors and feeds its If.
            for argument in block.arguments:
                consumers = argument.consumers.get(0, ())
                yield from ((entry, consumer, Edge(argument, 0)) for consumer in consumers)
            if not block.arguments:
                yield from ((edge.source, entry, edge) for _, edge in block.returns)
        if first_drawn and entry.wired:
            for function in view.program.callees(entry.wired.node):
                if first := first_drawn[function.name]:
                    yield entry, first, None


@cache
def _model_nodes(view: View) -> set[object]:
    return {entry.wired for entry in view.layers.flow.entries} if view.layers else set()
