"""``tf.saved_model.load`` makes a slot variable by calling ``add_slot`` on its optimizer."""

from collections.abc import Iterator

from sphinxext.tfops.graph.checks.finding import Finding, fault
from sphinxext.tfops.graph.model import Graph, Loader

_PLAIN_OBJECT = "_generic_user_object"


def check_optimizers(graph: Graph) -> Iterator[Finding]:
    """For ``tfops check`` alone: the model serves, and a page names the package as a need."""
    objects, loaders = graph.loading.object_graph, frozenset({Loader.PYTHON})
    if objects and objects.needs_keras_2:
        message = (
            "It holds the slot variables of a Keras 2 optimizer, which tf.saved_model.load "
            "restores only if the package 'tf_keras' is installed."
        )
        yield fault(loaders, "keras-2-optimizer", message)
    if objects and _PLAIN_OBJECT in objects.slot_owners:
        message = (
            "It holds the slot variables of an optimizer that was saved as a plain object, as "
            "those of tf.compat.v1.train are; save the model without it."
        )
        yield fault(loaders, "optimizer-slots", message)
