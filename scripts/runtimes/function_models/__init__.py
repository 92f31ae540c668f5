"""Small modules of plain TensorFlow code, saved as their authors would save them."""

from runtimes.function_models import control, lookups, numerics, signals
from runtimes.function_models.saving import Model

WRITERS = {
    name: model.write
    for module in (signals, lookups, control, numerics)
    for name, model in vars(module).items()
    if isinstance(model, Model)
}
