"""Which rule serves which op."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from functools import cache
from typing import Generic, TypeAlias, TypeVar

from sphinxext.tfops.graph.ops import rules
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.sizes import Size

Rule = TypeVar("Rule")

#: Gives the one output, or a list of them. Raises MisfitError or UnsureError.
ShapeRule: TypeAlias = Callable[[Operands], Fact | list[Fact]]
#: Gives the multiply-adds of one run, from the node and its outputs. Raises UnsureError.
CostRule: TypeAlias = Callable[[Operands, Sequence[Fact]], Size]


class Table(Generic[Rule]):
    """Called with the names of ops, it is a decorator that makes a function their rule."""

    def __init__(self) -> None:
        self._rules: dict[str, Rule] = {}

    def __call__(self, *ops: str) -> Callable[[Rule], Rule]:
        def register(rule: Rule) -> Rule:
            if repeated := self._rules.keys() & ops:
                raise ValueError(f"two rules for {sorted(repeated)}")
            self._rules.update(dict.fromkeys(ops, rule))
            return rule

        return register

    @property
    def by_op(self) -> dict[str, Rule]:
        _import_rules()
        return self._rules


@cache
def _import_rules() -> None:
    for module in pkgutil.iter_modules(rules.__path__):
        importlib.import_module(f"{rules.__name__}.{module.name}")


shape_rule: Table[ShapeRule] = Table()
cost_rule: Table[CostRule] = Table()
