"""What the environment remembers of each document. It is pickled, so it stays small."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sphinxext.tfops.sphinx.bodies import Body

#: How to list the files behind a path: as a source of ops, as a graph, or the path itself.
InputKind = Literal["source", "graph", "file"]
#: "only" or "ifconfig", and its expression.
Condition = tuple[str, str]


class GraphRequest(NamedTuple):
    """One ``tf-graph`` directive."""

    location: str
    #: The path as the author wrote it; nothing when the body is the graph.
    written_path: str
    #: The graph's file, or else the document's folder.
    path: Path
    body: Body | None
    options: dict[str, Any]
    #: What each of the author's notes is about.
    note_targets: tuple[str, ...]
    conditions: tuple[Condition, ...] = ()

    @property
    def name(self) -> str:
        return str(self.options.get("name", ""))


class DiffRequest(NamedTuple):
    """One ``tf-graph-diff`` directive. The old graph comes first."""

    location: str
    written_paths: tuple[str, ...]
    paths: tuple[Path, ...]
    options: dict[str, Any]


class OpSection(NamedTuple):
    members: tuple[str, ...]
    location: str
    conditions: tuple[Condition, ...] = ()


class Label(NamedTuple):
    """A target of ``:ref:`` that is a graph or an op's section."""

    name: str
    anchor: str
    #: None for a label that needs an explicit title.
    title: str | None
    conditions: tuple[Condition, ...]
    #: A graph's ``:name:`` gives way to any label that the author wrote.
    is_graph_name: bool = False


@dataclass(slots=True)
class Page:
    ops: dict[str, OpSection] = field(default_factory=dict)
    graphs: list[GraphRequest] = field(default_factory=list)
    diffs: list[DiffRequest] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    #: Place in `graphs` → node name → anchor, or nothing for an unlisted node. None until analysed.
    nodes: dict[int, dict[str, str]] | None = None
    #: Place in `graphs` → the run of Python code that the page shows.
    run_ids: dict[int, str] = field(default_factory=dict)
    inputs: dict[tuple[InputKind, Path], str] = field(default_factory=dict)
    #: Something couldn't be read, so the next build tries again and warns again.
    has_failed: bool = False

    @property
    def sources(self) -> list[Path]:
        return [path for kind, path in self.inputs if kind == "source"]
