"""Gives each weight to one layer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from sphinxext.tfops.graph.layers.dataflow import Dataflow
from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.views.model import Entry, Parameters

_REUSE = re.compile(r"(_\d{1,9}){1,3}")


def share_out_weights(
    flow: Dataflow, home: Mapping[Entry, Layer], leaves: Sequence[Layer], parameters: Parameters
) -> int:
    """Gives each weight to the first layer that uses it. Returns the parameters that are left."""
    owners: dict[object, Layer] = {}

    def give(weight: Entry, leaf: Layer) -> None:
        # Each call of a function has its own entries for the same constants.
        if weight.wired not in owners:
            owners[weight.wired] = leaf
            leaf.weights.append(weight)
            leaf.parameters += sizes.get(weight.wired, 0)
        elif owners[weight.wired] is not leaf:
            leaf.shares_with = leaf.shares_with or owners[weight.wired]

    sizes = {entry.wired: size for entry, size in parameters.sizes.items()}
    for step in flow.steps:
        for weight in flow.weights_of(step):
            give(weight, home[step])
    for weight in parameters.sizes:
        users = (user for port in weight.consumers.values() for user in port)
        if weight.wired not in owners and (leaf := next(filter(None, map(home.get, users)), None)):
            give(weight, leaf)
    _take_keras_names(leaves)
    by_label = {_own_label(leaf): leaf for leaf in reversed(leaves)}
    for variable in parameters.unread:
        scopes = variable.name.split("/")[-2::-1]
        if leaf := next(filter(None, map(by_label.get, scopes)), None):
            leaf.parameters += variable.shape.size or 0
    return parameters.count - sum(leaf.parameters for leaf in leaves)


def _own_label(leaf: Layer) -> str:
    return leaf.label.rpartition("/")[2]


def _take_keras_names(leaves: Sequence[Layer]) -> None:
    """Tracing numbers a scope anew each time that its layer is called."""
    first_uses = {
        leaf: _unnumbered(leaf, leaf.weights[0].stored_name.split("/")[:-1])
        for leaf in leaves
        if leaf.weights
    }
    claims = Counter((leaf.name.rpartition("/")[0], label) for leaf, label in first_uses.items())
    for leaf, label in first_uses.items():
        if claims[leaf.name.rpartition("/")[0], label] == 1:
            leaf.label = label
    for leaf in leaves:
        is_scope = all(step.name != leaf.name for step in leaf.steps)
        if leaf.shares_with and not leaf.weights and is_scope:
            leaf.label = _unnumbered(leaf, [_own_label(leaf.shares_with)])


def _unnumbered(leaf: Layer, names: Sequence[str]) -> str:
    """Its label, without the numbers at its end if that makes it one of these names."""
    own = _own_label(leaf)
    for name in reversed(names) if own not in names else ():
        if name and own.startswith(name) and _REUSE.fullmatch(own[len(name) :]):
            return leaf.label.removesuffix(own) + name
    return leaf.label
