"""The stored result of running an author's code, and whether it still holds."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from sphinxext.tfops.cache import fingerprint, recall
from sphinxext.tfops.child import tensorflow_files
from sphinxext.tfops.observed import Kind, state_of


class Trace(NamedTuple):
    #: Tells this run from any other, and says nothing of the graph.
    run_id: str
    #: Without its weights.
    meta_graph: bytes
    #: All that the code read, each with its state then. None if that can't be known.
    inputs: list[tuple[Kind, str, str]] | None

    def is_current(self) -> bool:
        return self.inputs is not None and all(
            state_of(kind, name) == state for kind, name, state in self.inputs
        )


def search_path() -> list[str]:
    return [*dict.fromkeys(str(Path(entry).absolute()) for entry in sys.path)]


def trace_key(code: str, folder: Path) -> object:
    # TensorFlow reads its own variables as it loads, and from C++.
    variables = sorted(item for item in os.environ.items() if item[0].startswith("TF_"))
    return "python", code, folder, search_path(), variables, fingerprint(tensorflow_files())


def is_current_run(cache: Path, code: str, folder: Path, run_id: str) -> bool:
    trace: Trace | None = recall(cache, trace_key(code, folder))
    return trace is not None and trace.run_id == run_id and trace.is_current()
