"""Which loops and branches each entry lies in, in either style of control flow."""

from dataclasses import dataclass, field

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.views.model import Block, Edge, Entry
from sphinxext.tfops.values import text_of

#: Deeper nesting than this is taken for damage, and adds no region.
_MAX_DEPTH = 64


@dataclass(slots=True, eq=False)
class Region:
    """The body of a loop, one side of a branch, or a function that an op runs."""

    outer: "Region | None" = None
    is_loop: bool = False
    #: The While, If or other owner of a body; in TensorFlow 1, a loop's LoopCond.
    owner: Entry | None = None
    #: The same for regions of which only one runs.
    fork: object = None
    depth: int = 0
    inner: dict[object, "Region"] = field(default_factory=dict)

    def open(self, key: object, *, is_loop: bool = False, fork: object = None) -> "Region":
        if self.depth < _MAX_DEPTH and key not in self.inner:
            self.inner[key] = Region(self, is_loop, None, fork, self.depth + 1)
        return self.inner.get(key, self)


def regions_of(main: Block) -> tuple[Region, dict[Entry, Region]]:
    """The outermost region, and that of each entry."""
    whole = Region()
    found: dict[Entry, Region] = {}
    _place(main, whole, found)
    return whole, found


def _place(block: Block, around: Region, found: dict[Entry, Region]) -> None:
    has_frames = any(one.op in traits.SWITCHES or one.op in traits.ENTERS for one in block.entries)
    for entry in block.entries:
        region = found[entry] = _in_frames(entry, around, found) if has_frames else around
        for body in entry.blocks:
            fork = entry if entry.op in traits.BRANCHES else None
            inner = region.open(body, is_loop=entry.op in traits.LOOPS, fork=fork)
            inner.owner = entry
            _place(body, inner, found)


def _in_frames(entry: Entry, around: Region, found: dict[Entry, Region]) -> Region:
    def carried(edge: Edge) -> Region:
        source = edge.source
        region = found.get(source, around)
        if source.op not in traits.SWITCHES or len(source.inputs) != 2:
            return region
        if (condition := source.inputs[1]).source.op == traits.LOOP_CONDITION:
            return region
        return region.open((condition, edge.port), fork=condition)

    options = [
        around,
        *map(carried, entry.inputs),
        *(found.get(it, around) for it in entry.controls),
    ]
    region, op = max(options, key=lambda one: one.depth), entry.op
    if op in traits.ENTERS and entry.wired:
        frame = entry.route, text_of(entry.wired.attr("frame_name"))
        return region.open(frame, is_loop=True)
    if op == traits.LOOP_CONDITION and region is not around:
        region.owner = entry
    leaves = op in traits.EXITS if region.is_loop else op in traits.MERGES
    return region.outer if leaves and region is not around and region.outer else region
