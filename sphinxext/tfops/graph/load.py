"""From where a graph comes from to all that a page says about it."""

from dataclasses import dataclass
from pathlib import Path

from sphinxext.tfops.child import tensorflow_files
from sphinxext.tfops.errors import ChildError, InputError
from sphinxext.tfops.graph import tensorflow_jobs
from sphinxext.tfops.graph.model import Format, Graph
from sphinxext.tfops.graph.readers import parse_path
from sphinxext.tfops.graph.readers.convert import Parsed, graph_from_parsed
from sphinxext.tfops.graph.tensorflow_jobs import JobSettings
from sphinxext.tfops.proto.text import parse_text


@dataclass(frozen=True, slots=True)
class Origin:
    """A file, a text GraphDef, or Python code that runs in the folder `path`."""

    path: Path
    text: str | None = None
    is_python: bool = False
    tags: tuple[str, ...] | None = None
    infer_shapes: bool = False


@dataclass(frozen=True, slots=True)
class Loaded:
    graph: Graph
    #: TensorFlow's own files, where it inferred shapes.
    also_read: tuple[Path, ...] = ()
    #: Why shapes could not be inferred. The graph is still worth showing.
    problem: InputError | None = None
    #: Of the run of the Python code that gave the graph.
    run_id: str = ""


def load(origin: Origin, settings: JobSettings) -> Loaded:
    """Raises InputError."""
    also_read: list[Path] = []
    run_id = ""
    if origin.text is None:
        parsed = parse_path(origin.path, origin.tags)
    elif origin.is_python:
        parsed, run_id = tensorflow_jobs.trace_python(origin.text, origin.path, settings)
    else:
        parsed = Parsed(Format.GRAPH_DEF, parse_text(origin.text, "GraphDef"))
    problem = None
    if origin.infer_shapes:
        also_read += tensorflow_files()
        try:
            tensorflow_jobs.add_inferred_shapes(parsed, settings)
        except ChildError as error:
            problem = error
    return Loaded(graph_from_parsed(parsed), tuple(also_read), problem, run_id)
