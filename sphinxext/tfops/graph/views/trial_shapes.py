"""Finds a shape to call a model with, where the file doesn't give an input's rank."""

from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.input_shapes import new_misfit
from sphinxext.tfops.graph.views.model import Terminal, View
from sphinxext.tfops.graph.views.terminals import endpoints_of
from sphinxext.tfops.values import Shape

_TRIALS = ((), (1,), (1, 224, 224, 3), (1, 224, 224, 1))


def fitting_shape(plain: Shapes, view: View, inputs: list[Terminal]) -> Shape | None:
    """One for all of `inputs` that inference can follow to every output, with no misfit."""
    shapes = Shapes(view.program) if view.is_of_function else plain
    fed, fetched = (endpoints_of(view.program, ends) for ends in (inputs, view.outputs))
    for dims in _TRIALS:
        trial = shapes.feeding(dict.fromkeys(fed, dims))
        is_followed = all(trial.main.fact(end).dims is not None for end in fetched)
        if is_followed and not new_misfit(shapes, trial, None):
            return Shape(dims)
    return None
