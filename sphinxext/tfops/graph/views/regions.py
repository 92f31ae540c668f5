"""Which loops and branches each entry lies in, in either style of control flow."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.shapes.call import Route
from sphinxext.tfops.graph.views.model import Block, Entry
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import text_of

#: Deeper nesting than this is taken for damage, and adds no region.
_MAX_DEPTH = 64


class Fork(NamedTuple):
    """What picks one of several regions."""

    route: Route | None
    condition: Endpoint
    #: The If or Case; nothing in TensorFlow 1.
    owner: Entry | None = None


@dataclass(slots=True, eq=False)
class Region:
    """The body of a loop, one side of a branch, or a function that an op runs."""

    outer: "Region | None" = None
    is_loop: bool = False
    #: The While, If or other owner of a body; in TensorFlow 1, a loop's LoopCond.
    owner: Entry | None = None
    #: The same for regions of which only one runs.
    fork: Fork | None = None
    depth: int = 0
    inner: dict[object, "Region"] = field(default_factory=dict)

    def open(self, key: object, *, is_loop: bool = False, fork: Fork | None = None) -> "Region":
        if self.depth < _MAX_DEPTH and key not in self.inner:
            self.inner[key] = Region(self, is_loop, None, fork, self.depth + 1)
        return self.inner.get(key, self)


class _Frame(NamedTuple):
    """A TensorFlow 1 loop, or one side of a branch."""

    #: The loop's name, or the branch's condition.
    mark: str | Endpoint
    side: int | None = None


_Frames: TypeAlias = tuple[_Frame, ...]


def regions_of(main: Block) -> tuple[Region, dict[Entry, Region]]:
    """The outermost region, and that of each entry."""
    whole, placing = Region(), _Placing()
    placing.place(main, whole)
    return whole, placing.found


class _Placing:
    def __init__(self) -> None:
        self.found: dict[Entry, Region] = {}
        self._frames: dict[Body, dict[Wired, _Frames]] = {}
        self._of_routes: dict[Route, Region] = {}
        self._innermost: dict[tuple[Region, Route | None, _Frames], Region] = {}

    def place(self, block: Block, around: Region) -> None:
        for entry in block.entries:
            region = self._around(entry.route, entry.body.program, around)
            region = self.found[entry] = self._within(region, entry.route, entry.body, entry.wired)
            if entry.op == traits.LOOP_CONDITION and region.is_loop and not region.owner:
                region.owner = entry
            for body in entry.blocks:
                fork = None
                if entry.op in traits.BRANCHES and entry.wired and entry.wired.inputs:
                    fork = Fork(entry.route, entry.wired.inputs[0], entry)
                inner = region.open(body, is_loop=entry.op in traits.LOOPS, fork=fork)
                inner.owner = entry
                self.place(body, inner)

    def _around(self, route: Route | None, program: Program, of_block: Region) -> Region:
        """A plain call has no block of its own, and lies wherever its caller does."""
        calls = []
        while route and route not in self._of_routes and program.called_function(route.wired.node):
            calls.append(route)
            route = route.caller
        region = self._of_routes.get(route, of_block) if route else of_block
        for call in reversed(calls):
            body = program.body(call.caller.function) if call.caller else program.main
            region = self._of_routes[call] = self._within(region, call.caller, body, call.wired)
        return region

    def _within(
        self, region: Region, route: Route | None, body: Body, wired: Wired | None
    ) -> Region:
        if body not in self._frames:
            self._frames[body] = _frames_in(body)
        frames = self._frames[body].get(wired, ()) if wired else ()
        if (key := (region, route, frames)) not in self._innermost:
            for frame in frames:
                fork = Fork(route, frame.mark) if isinstance(frame.mark, Endpoint) else None
                region = region.open((route, frame), is_loop=fork is None, fork=fork)
            self._innermost[key] = region
        return self._innermost[key]


def _frames_in(body: Body) -> dict[Wired, _Frames]:
    """For each node, the TensorFlow 1 loops and branches around it, the outermost first."""
    found: dict[Wired, _Frames] = {}
    if not any(
        one.node.op in traits.SWITCHES or one.node.op in traits.ENTERS for one in body.nodes
    ):
        return found

    def carried(endpoint: Endpoint, *, is_data: bool = True) -> _Frames:
        source = body.by_name.get(endpoint.node)
        frames = found.get(source, ()) if source else ()
        if not (
            is_data and source and source.node.op in traits.SWITCHES and len(source.inputs) == 2
        ):
            return frames
        condition = source.inputs[1]
        tester = body.by_name.get(condition.node)
        if tester and tester.node.op == traits.IDENTITY and tester.inputs:
            condition = tester.inputs[0]
        is_of_loop = tester and tester.node.op == traits.LOOP_CONDITION
        return frames if is_of_loop else (*frames, _Frame(condition, endpoint.port))

    for wired in body.ordered:
        after = (carried(Endpoint(name, 0), is_data=False) for name in wired.controls)
        frames, op = max([(), *map(carried, wired.inputs), *after], key=len), wired.node.op
        if op in traits.ENTERS:
            frames = (*frames, _Frame(text_of(wired.attr("frame_name"))))
        elif frames and op in (traits.EXITS if frames[-1].side is None else traits.MERGES):
            frames = frames[:-1]
        found[wired] = frames[:_MAX_DEPTH]
    return found
