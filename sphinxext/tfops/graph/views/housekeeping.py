"""Recognises the nodes that save, initialise, train or summarise a model."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cache

from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.ops import training, traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.wiring import Wired

CHECKPOINT, INITIALISER, TRAINING, SUMMARY = "checkpoint", "initialiser", "training", "summary"

_ROLES_BY_OP = (
    (CHECKPOINT, training.CHECKPOINTS),
    (SUMMARY, training.SUMMARIES),
    (TRAINING, training.UPDATES),
    (INITIALISER, training.INITIALISERS),
)
ASSERTION_SCOPE = re.compile(r"(^|/)(assert_\w+|Assert(Guard)?(_\d+)?)(/|$)")
_SAVER_SCOPE = re.compile(r"(^|/)save(_\d+)?/|^saver_filename$")
_GRADIENT_SCOPE = re.compile(r"(^|/)(gradients(_\d+)?|gradient_tape)/")


@cache
def _role_of_op(op: str) -> str:
    return next((role for role, pattern in _ROLES_BY_OP if pattern.fullmatch(op[:100])), "")


def _function_roles(program: Program) -> dict[Function, str]:
    """The functions that save or restore, take gradients, or are named as initialisers."""
    roles = {}
    for function in program.graph.functions:
        found = {_role_of_op(node.op) for node in function.nodes}
        if CHECKPOINT in found:
            roles[function] = CHECKPOINT
        elif any(_GRADIENT_SCOPE.search(node.name) for node in function.nodes):
            roles[function] = TRAINING
        elif re.search(r"_(initializer|creator|destroyer)_|_key_value_init", function.name):
            roles[function] = INITIALISER
    return roles


def own_roles(program: Program) -> dict[Wired, str]:
    """Top-level nodes that have a role by their op or name, and all that is computed from them."""
    main, of_functions = program.main, _function_roles(program)
    # Without updates, a gradient is a result like any other.
    trains = _trains(program)
    roles: dict[Wired, str] = {}
    for wired in main.ordered:
        node = wired.node
        role = CHECKPOINT if _SAVER_SCOPE.search(node.name) else _role_of_op(node.op)
        if not role and trains and _GRADIENT_SCOPE.search(node.name):
            role = TRAINING
        if not role and of_functions:
            called = map(of_functions.get, program.callees(node))
            role = next((role for role in called if role and role != TRAINING), "")
        if roles and role in ("", INITIALISER):
            sources = (
                main.producers(wired) if node.op == traits.NO_OP else _data_sources(program, wired)
            )
            role = next(filter(None, map(roles.get, sources)), role)
        if role:
            roles[wired] = role
    return roles


def _trains(program: Program) -> bool:
    """Some optimizers, such as BERT's, compute the new weights themselves and assign them."""
    if {TRAINING, INITIALISER}.isdisjoint(_role_of_op(it.node.op) for it in program.main.nodes):
        return False
    from_gradients: set[Wired] = set()
    for wired in program.main.ordered:
        role = _role_of_op(wired.node.op)
        follows = not from_gradients.isdisjoint(program.main.data_producers(wired))
        if role == TRAINING or (role == INITIALISER and follows):
            return True
        if follows or _GRADIENT_SCOPE.search(wired.node.name):
            from_gradients.add(wired)
    return False


def _data_sources(program: Program, wired: Wired) -> list[Wired]:
    sources = program.main.data_producers(wired)
    return [source for source in sources if not training.WRITES.match(source.node.op)]


def with_suppliers(
    program: Program, roles: dict[Wired, str], in_model: Container[Wired]
) -> dict[Wired, str]:
    """`roles`, and the nodes outside the model that serve only nodes with a role."""
    main = program.main
    spread = dict(roles)
    served: dict[Wired, set[str]] = defaultdict(set)
    for wired in reversed(main.ordered):
        role = spread.get(wired, "")
        if not role and wired not in in_model and served[wired] and "" not in served[wired]:
            role = spread[wired] = max(served[wired])
        for producer in main.producers(wired):
            served[producer].add(role)
    return spread
