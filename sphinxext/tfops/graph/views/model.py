"""A view: the nodes of a graph as a page presents them."""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.privacy import is_private_name
from sphinxext.tfops.graph.ops.traits import CONSTANTS, VARIABLES
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.saved import SavedVariable
from sphinxext.tfops.graph.shapes.call import Call, Route
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.options import VIEWS
from sphinxext.tfops.values import DType, Shape, Tensor, text_of

if TYPE_CHECKING:
    from sphinxext.tfops.graph.layers.build import Layers
    from sphinxext.tfops.graph.layers.model import Layer
    from sphinxext.tfops.graph.layers.outline import Outline

SUMMARY, LAYERS, MODEL, NODES = VIEWS
#: The remark on an output that measures the model.
MEASURE = "a loss, metric or summary"
#: The remark on an input that has a default.
OPTIONAL = "optional"
#: The remark on an input that only other parts of the graph take.
UNUSED = "the outputs don't depend on it"


class ViewOptions(NamedTuple):
    #: One of VIEWS, or nothing to decide by the file.
    view: str = ""
    signature: str = ""
    outputs: tuple[str, ...] = ()
    input_shapes: tuple[tuple[str, Shape], ...] = ()


class Selection(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    #: 0 lists all.
    max_nodes: int = 2000
    depth: int | None = None
    #: What the author has notes on.
    noted: tuple[str, ...] = ()


def view_options(given: Mapping[str, Any]) -> tuple[ViewOptions, Selection]:
    """`given` has the parsed value of each option that was used, under its own spelling."""
    values: dict[str, Any] = {
        name.replace("-", "_"): tuple(value) if isinstance(value, list) else value
        for name, value in given.items()
    }
    return (
        ViewOptions(**{name: values[name] for name in ViewOptions._fields if name in values}),
        Selection(**{name: values[name] for name in Selection._fields if name in values}),
    )


class Edge(NamedTuple):
    source: "Entry"
    port: int

    @property
    def dtype(self) -> DType | None:
        source = self.source
        if source.wired:
            return source.wired.output_dtype(self.port)
        arg = source.body.args.get(source.local_name)
        return arg.dtype if arg else None

    @property
    def fact(self) -> Fact:
        source = self.source
        return source.stated_later.get(self.port) or source.call.fact(
            Endpoint(source.local_name, self.port)
        )

    @property
    def shape(self) -> Shape | None:
        return self.fact.shape


@dataclass(slots=True, eq=False)
class Entry:
    """A node, a function's argument, or a name that an input gives but the file lacks."""

    name: str
    #: The name within its own function. `name` may add the scope of the call.
    local_name: str
    call: Call
    wired: Wired | None
    #: Unique in the view, and the same when the model is exported again.
    key: str = ""
    inputs: list[Edge] = field(default_factory=list)
    controls: tuple["Entry", ...] = ()
    consumers: dict[int, list["Entry"]] = field(default_factory=dict)
    #: The way to its call; None at the top level, and in the nodes view.
    route: Route | None = None
    #: What is known of an output at a later node that was folded into this one.
    stated_later: dict[int, Fact] = field(default_factory=dict)
    blocks: tuple["Block", ...] = ()
    #: Shown only on its consumers' input lines.
    folded: bool = False
    #: A traced function takes its variables as resource inputs; only their reads tell the type.
    read_as: tuple[DType | None, Shape | None] | None = None
    #: Nothing where there is no node.
    op: str = field(init=False)

    def __post_init__(self) -> None:
        self.op = self.wired.node.op if self.wired else ""

    def __repr__(self) -> str:
        """Not its fields, which lead to the whole graph along every path."""
        return f"Entry({self.name!r})"

    @property
    def body(self) -> Body:
        return self.call.body

    @property
    def constant(self) -> Tensor | None:
        return self.wired.constant if self.wired else None

    @property
    def is_argument(self) -> bool:
        return self.wired is None and self.local_name in self.body.args

    @property
    def is_variable(self) -> bool:
        return self.op in VARIABLES or self.read_as is not None

    @property
    def is_stored(self) -> bool:
        return self.is_variable or self.op in CONSTANTS

    @property
    def stored_name(self) -> str:
        """A variable's real name, which its node's name may only approximate."""
        if self.wired and self.op == traits.HANDLE:
            shared_name = text_of(self.wired.attr("shared_name"))
            is_anonymous = not shared_name or shared_name.startswith("cd2c89b7-")
            if not is_anonymous and not is_private_name(shared_name):
                return shared_name
        return self.name

    @property
    def stored_type(self) -> tuple[DType | None, Shape | None]:
        """The dtype and shape of a variable's or constant's value."""
        if self.wired is None or self.read_as:
            return self.read_as or (None, None)
        if constant := self.wired.constant:
            return constant.dtype, constant.shape
        dtype = self.wired.attr("dtype")
        fact = Edge(self, 0).fact
        shape = (
            fact.held[0].shape if fact.held else None if self.op == traits.HANDLE else fact.shape
        )
        if shape is None and self.op == traits.OLDEST_VARIABLE:
            shape = Shape(())
        return dtype if isinstance(dtype, DType) else None, shape

    def connect(self, edge: Edge) -> None:
        self.inputs.append(edge)
        consumers = edge.source.consumers.setdefault(edge.port, [])
        if self not in consumers[-1:]:
            consumers.append(self)


@dataclass(slots=True, eq=False)
class Block:
    """The top-level graph, a library function, or a body nested in a node."""

    #: A function's name, or a body's part in its node: "then", "body".
    title: str = ""
    key: str = ""
    arguments: list[Entry] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    returns: list[tuple[str, Edge]] = field(default_factory=list)

    def walk(self) -> Iterator[Entry]:
        """The entries, each followed by those nested in it."""
        for entry in self.entries:
            yield entry
            for block in entry.blocks:
                yield from block.walk()


@dataclass(frozen=True, slots=True, eq=False)
class Terminal:
    """Something to feed or to fetch."""

    key: str
    tensors: tuple[str, ...]
    dtype: DType | None
    shape: Shape | None
    #: The parts of a sparse or ragged tensor, its values first.
    edges: tuple[Edge, ...] = ()
    remark: str = ""

    @property
    def edge(self) -> Edge | None:
        return self.edges[0] if self.edges else None


@dataclass(frozen=True, slots=True)
class Parameters:
    count: int = 0
    bytes: int = 0
    #: Whether they are variables, or else constants, as in a frozen graph.
    are_variables: bool = False
    #: Each entry's share of `count`.
    sizes: dict[Entry, int] = field(default_factory=dict)
    #: The variables whose size the file doesn't give.
    unsized: int = 0
    #: Beside variables, the weights that are held in constants.
    frozen_bytes: int = 0
    #: The part of `count` that has no entry: weights that the model lists and no signature reads.
    unread: Sequence[SavedVariable] = ()
    #: The entries of all weights, with those of unknown size and those of every call.
    weights: Set[Entry] = frozenset()


class Cost(NamedTuple):
    #: The multiply-adds of each entry for one example; None where they are unknown.
    counts: Mapping[Entry, int | None] = {}
    #: A branch that runs in place of the one that was counted takes fewer.
    is_most: bool = False
    #: The inputs whose shapes are open in more than the batch size.
    unsized_inputs: tuple[Endpoint, ...] = ()

    def of(self, entries: Iterable[Entry]) -> int | None:
        """Never a part for the whole."""
        counts = [self.counts.get(entry, 0) for entry in entries]
        return None if None in counts else sum(filter(None, counts))

    @property
    def total(self) -> int | None:
        return self.of(self.counts)


def known_parameters(layer: "Layer") -> int | None:
    """None if the file doesn't give the size of one of its weights."""
    shapes = (weight.stored_type[1] for inner in layer.walk() for weight in inner.weights)
    return layer.parameters if all(it and it.size is not None for it in shapes) else None


class Table(NamedTuple):
    entries: int
    #: None when its strings weren't measured.
    bytes: int | None
    #: Its keys and its values, as far as they are constants.
    contents: tuple[Tensor | None, Tensor | None]


@dataclass(frozen=True, eq=False)
class View:
    """Terminals, weights and layers hold the model's entries as they were followed through calls.

    The nodes view lists entries of its own, one for each NodeDef. `showing` joins the two.
    """

    program: Program
    #: One of VIEWS.
    kind: str
    main: Block
    #: The library, by function name. Only the nodes view has it: the others follow calls.
    functions: dict[str, Block]
    #: Nothing when inputs and outputs were worked out, or are the author's choice of nodes.
    signature: str
    is_chosen: bool
    inputs: Sequence[Terminal]
    outputs: Sequence[Terminal]
    #: The entries that pass the author's globs, and those of them that the page lists, in order.
    selected: Sequence[Entry]
    listed: dict[Entry, None]
    outline: "Outline"
    #: The nodes view stands here because the author named no view.
    is_by_default: bool = False
    #: How many entries the author's globs leave out.
    filtered: int = 0
    #: Why TensorFlow could not infer shapes. The graph is still worth showing.
    problem: InputError | None = None
    #: Top-level nodes that only pass on what another entry computes.
    aliases: dict[str, Entry] = field(default_factory=dict)
    #: The nodes that the outputs depend on.
    needed: Container[Wired] = ()
    #: What `trial_shapes` has found, which all selections from one view share.
    trials: dict[Hashable, Any] = field(default_factory=dict)
    #: By `table_identity`.
    tables: Mapping[Hashable, Table] = field(default_factory=dict)
    # These are None when calls expand too far to follow them.
    parameters: Parameters | None = None
    cost: Cost | None = None
    layers: "Layers | None" = None

    @property
    def is_model(self) -> bool:
        return self.kind != NODES

    @property
    def lists_nodes(self) -> bool:
        return self.kind in (MODEL, NODES)

    @property
    def shows_layers(self) -> bool:
        return self.kind != SUMMARY

    @property
    def parameter_count(self) -> int | None:
        """None if the file doesn't give the size of every variable."""
        return self.parameters.count if self.parameters and not self.parameters.unsized else None

    @property
    def multiply_adds(self) -> int | None:
        return self.cost.total if self.cost else None

    def identity(self, entry: Entry) -> Hashable:
        """The same for a followed entry and for the one that this view would list for it."""
        return entry if self.is_model else entry.wired

    @cached_property
    def _listed_by_identity(self) -> dict[Hashable, Entry]:
        return {self.identity(entry): entry for entry in self.listed}

    @cached_property
    def listed_blocks(self) -> dict[Block, None]:
        is_whole = not self.past_limit and not self.filtered
        functions = (
            block
            for block in self.functions.values()
            if is_whole or any(entry in self.listed for entry in block.entries)
        )
        nested = (block for entry in self.listed for block in entry.blocks)
        return dict.fromkeys((*functions, *nested))

    def listing(self, entry: Entry) -> Entry | None:
        return self._listed_by_identity.get(self.identity(entry))

    def showing(self, entry: Entry) -> "Entry | Layer | None":
        """The listed entry that stands for this one or, with none, the layer that holds it."""
        if listed := self.listing(entry):
            return listed
        home = self.layers.home.get(entry) if self.layers and self.shows_layers else None
        return home if home and self.outline.row_of(home) else None

    @property
    def is_of_function(self) -> bool:
        """Whether `signature` names a saved function, whose tensors have no names to feed."""
        return bool(self.program.added)

    @property
    def past_limit(self) -> int:
        return len(self.selected) - len(self.listed) if self.lists_nodes else 0
