"""Which rule serves which op."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, Generic, TypeAlias, TypeVar

from sphinxext.tfops.graph.ops import rules
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.shapes.facts import Fact
from sphinxext.tfops.graph.shapes.sizes import Size

#: Gives the one output, or a list of them. Raises MisfitError or UnsureError.
ShapeRule: TypeAlias = Callable[[Operands], Fact | list[Fact]]
#: Gives the multiply-adds of one run, from the node and its outputs. Raises UnsureError.
CostRule: TypeAlias = Callable[[Operands, Sequence[Fact]], Size]
#: Gives a line of Markdown by the name of an input, or under `NODE`. Raises UnsureError.
Explanation: TypeAlias = Callable[[Operands], dict[str, str]]
#: Stands for the node as a whole.
NODE = ""

Rule = TypeVar("Rule")
AShapeRule = TypeVar("AShapeRule", bound=ShapeRule)
ACostRule = TypeVar("ACostRule", bound=CostRule)
AnExplanation = TypeVar("AnExplanation", bound=Explanation)


class Table(Generic[Rule]):
    """Called with the names of ops, a table is a decorator that makes a function their rule.

    Each kind has a class, since only so does the function keep its own type.
    """

    def __init__(self) -> None:
        self._rules: dict[str, Rule] = {}

    def _register(self, ops: Sequence[str], rule: Any) -> Any:
        if repeated := self._rules.keys() & ops:
            raise ValueError(f"two rules for {sorted(repeated)}")
        self._rules.update(dict.fromkeys(ops, rule))
        return rule

    @cached_property
    def by_op(self) -> dict[str, Rule]:
        _import_rules()
        return self._rules


class _ShapeRules(Table[ShapeRule]):
    def __call__(self, *ops: str) -> Callable[[AShapeRule], AShapeRule]:
        return partial(self._register, ops)


class _CostRules(Table[CostRule]):
    def __call__(self, *ops: str) -> Callable[[ACostRule], ACostRule]:
        return partial(self._register, ops)


class _Explanations(Table[Explanation]):
    def __call__(self, *ops: str) -> Callable[[AnExplanation], AnExplanation]:
        return partial(self._register, ops)


@cache
def _import_rules() -> None:
    for module in pkgutil.iter_modules(rules.__path__):
        importlib.import_module(f"{rules.__name__}.{module.name}")


shape_rule = _ShapeRules()
cost_rule = _CostRules()
explanation = _Explanations()
