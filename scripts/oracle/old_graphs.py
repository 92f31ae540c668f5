"""Lets a graph hold an op that TensorFlow has removed."""

from typing import Any

import tensorflow as tf

from sphinxext.tfops.graph.ops.traits import PLACEHOLDER, STRICT_PLACEHOLDER, empty_shape_means_any
from sphinxext.tfops.registry.model import Op


def make_old_enough(graph: Any, op: Op) -> str:
    """Returns the op with which a placeholder of this graph can be a scalar."""
    if not op.deprecation:
        return PLACEHOLDER
    version = op.deprecation.version - 1
    # Importing an old graph makes this one as old.
    with graph.as_default():
        tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": version}))
    return STRICT_PLACEHOLDER if empty_shape_means_any(PLACEHOLDER, version) else PLACEHOLDER
