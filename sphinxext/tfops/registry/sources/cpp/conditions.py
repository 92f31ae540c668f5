"""Evaluates the expression of an ``#if``, in which a name from outside the file is unknown."""

import operator
from collections.abc import Callable

from sphinxext.tfops.registry.sources.cpp.tokens import Cursor, Token, check_nesting, integer

#: Operator → precedence and meaning. With any other operator, the outcome is unknown.
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    "<=": (4, operator.le),
    ">": (4, operator.gt),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "*": (6, operator.mul),
}
_TIGHTEST = 7


class _UnreadableError(Exception):
    pass


def holds(tokens: list[Token]) -> bool | None:
    """Whether an expression with its macros expanded is true; None if that is unknown."""
    cursor = Cursor(tokens)
    try:
        value = _expression(cursor, 1, 0)
    except _UnreadableError:
        return None
    return None if value is None or cursor.peek().text else bool(value)


def _expression(cursor: Cursor, loosest: int, depth: int) -> int | None:
    left = _operand(cursor, depth)
    while (symbol := cursor.peek().text) in _BINARY and _BINARY[symbol][0] >= loosest:
        cursor.take()
        precedence, apply = _BINARY[symbol]
        right = _expression(cursor, precedence + 1, depth)
        if left is not None and right is not None:
            left = apply(left, right) % 2**64
        elif symbol == "||" and (left or right):
            left = 1
        elif symbol == "&&" and 0 in (left, right):
            left = 0
        else:
            left = None
    return left


def _operand(cursor: Cursor, depth: int) -> int | None:
    token = cursor.take()
    check_nesting(depth, "brackets", token.line)
    if token.text == "!":
        value = _expression(cursor, _TIGHTEST, depth + 1)
        return None if value is None else not value
    if token.text == "(":
        value = _expression(cursor, 1, depth + 1)
        if not cursor.accept(")"):
            raise _UnreadableError
        return value
    if token.kind == "name":
        return {"false": 0, "true": 1}.get(token.text)
    if token.kind == "number":
        return integer(token)
    raise _UnreadableError
