"""How data moves through the top-level graph: where it enters, and what depends on what."""

from collections import defaultdict
from collections.abc import Iterable

from sphinxext.tfops.graph.ops import training, traits
from sphinxext.tfops.graph.ops.traits import MERGES, PLACEHOLDERS
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.walks import reach
from sphinxext.tfops.graph.wiring import Wired

_MAX_STEPS_TO_A_STATE = 8


def sources_of(program: Program) -> set[Wired]:
    """The nodes at which data enters the graph."""
    main = program.main
    found = set(filter(_is_input, main.nodes)) | samples_of(program)
    return {wired for wired in found if wired.node.name not in program.graph.saved.asset_nodes}


def samples_of(program: Program) -> set[Wired]:
    """The constants that hold an encoded image, sound or record in an input's place."""
    main = program.main
    decoders = (wired for wired in main.nodes if traits.DECODERS.fullmatch(wired.node.op))
    return {one for wired in decoders for one in main.data_producers(wired)[:1] if one.constant}


def _is_input(wired: Wired) -> bool:
    op = wired.node.op
    if op == traits.PYTORCH_END:
        return not wired.inputs
    # A resource placeholder stands for a variable that a traced function captured.
    return bool(op in PLACEHOLDERS or traits.PIPELINE_ENDS.fullmatch(op)) and (
        wired.output_dtype(0) != "resource"
    )


class Flow:
    """The nodes that have no role, with their data edges, those that close a loop included."""

    def __init__(self, program: Program, roles: dict[Wired, str]) -> None:
        self.main = program.main
        self.sources = sources_of(program)
        self.nodes = [wired for wired in self.main.ordered if wired not in roles]
        self.inputs: dict[Wired, list[Wired]] = defaultdict(list)
        self.consumers: dict[Wired, list[Wired]] = defaultdict(list)
        for wired in self.nodes:
            # What lies before an iterator is its pipeline, not the model.
            if wired not in self.sources:
                for source in self.main.data_producers(wired):
                    self.inputs[wired].append(source)
                    self.consumers[source].append(wired)
        self.fed = reach(self.sources.difference(roles), self.consumers.__getitem__)
        #: The most ops on a path from a source, or from anywhere if no source reaches the node.
        self.depth: dict[Wired, int] = defaultdict(int)
        for wired in self.nodes:
            inputs = self.inputs[wired]
            reached = (
                self.depth[one] for one in inputs if one in self.fed or wired not in self.fed
            )
            step = 0 if wired.node.op == traits.IDENTITY or not inputs else 1
            self.depth[wired] = max(reached, default=0) + step
        self.in_loops, self.in_branches = self._enclosed()

    def after(self, start: Iterable[Wired]) -> set[Wired]:
        """`start`, and the nodes that depend on their values and not just on their shapes."""
        return reach(start, lambda wired: filter(uses_values, self.consumers[wired]))

    def before(self, start: Iterable[Wired]) -> set[Wired]:
        """`start`, and the nodes on whose values they depend."""
        return reach(start, lambda wired: self.inputs[wired] if uses_values(wired) else ())

    def of_shapes_alone(self) -> set[Wired]:
        """What is computed from shapes and constants, with no data, weight or random number."""
        origins = (
            wired
            for wired in self.nodes
            if wired in self.sources or wired.op is None or wired.op.is_stateful
        )
        queries = (wired for wired in self.nodes if wired.node.op in traits.SHAPE_QUERIES)
        return self.after(queries) - self.after(origins)

    def ends_a_fed_state(self, wired: Wired) -> bool:
        """Whether this is the last value of a loop variable whose first value the caller feeds."""
        if wired.node.op not in traits.EXITS or not str(wired.output_dtype(0)).startswith("float"):
            return False
        for _ in range(_MAX_STEPS_TO_A_STATE):
            if wired.node.op not in training.STATE_CARRIERS or not self.inputs[wired]:
                break
            wired = self.inputs[wired][0]
        return wired in self.sources

    def _enclosed(self) -> tuple[set[Wired], set[Wired]]:
        """What lies inside TensorFlow 1's loops and conditionals, and so can't be fetched."""
        ops = {wired.node.op for wired in self.main.nodes}
        if ops.isdisjoint(traits.ENTERS) and ops.isdisjoint(traits.SWITCHES):
            return set(), set()
        loops: dict[Wired, int] = defaultdict(int)
        branches: dict[Wired, int] = defaultdict(int)
        for wired in self.main.ordered:
            op, producers = wired.node.op, [*self.main.producers(wired)]
            ops = {one.node.op for one in producers}
            change = (op in traits.ENTERS) - (op in traits.EXITS)
            loops[wired] = max(max((loops[one] for one in producers), default=0) + change, 0)
            opens = op in traits.SWITCHES and traits.LOOP_CONDITION not in ops
            change = opens - (op in MERGES and ops.isdisjoint(traits.ENTERS))
            branches[wired] = max(max((branches[one] for one in producers), default=0) + change, 0)
        return {one for one in loops if loops[one]}, {one for one in branches if branches[one]}


def uses_values(wired: Wired) -> bool:
    return wired.node.op not in traits.SHAPE_READERS
