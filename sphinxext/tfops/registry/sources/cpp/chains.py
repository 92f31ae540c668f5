"""Finds the ``REGISTER_OP(...)`` chains in a file's tokens and notes the calls in each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sphinxext.tfops.proto.utf8 import require_utf8
from sphinxext.tfops.registry.sources.cpp.constants import Constants, UnresolvedError
from sphinxext.tfops.registry.sources.cpp.preprocessor import Preprocessor
from sphinxext.tfops.registry.sources.cpp.tokens import (
    Branch,
    Cursor,
    Token,
    optional_branches,
    tokenize,
)

_READABLE = ("REGISTER_OP", "REGISTER_SYSTEM_OP")
#: These build the signature by running code.
_OPAQUE = ("REGISTER_TF_OP_SHIM", "TF_NewOpDefinitionBuilder")
REGISTRARS = frozenset((*_READABLE, *_OPAQUE, "REGISTER_RESOURCE_HANDLE_OP"))
#: The one macro of TensorFlow's headers that registers an op of its own.
_PRELUDE = (
    '#define REGISTER_RESOURCE_HANDLE_OP(resource_class) REGISTER_OP(#resource_class "HandleOp")'
    """.Output("resource: resource").Attr("container: string = ''")"""
    """.Attr("shared_name: string = ''")\n"""
)

#: Method → the field of the OpDef that it sets.
FLAGS = {
    "SetIsCommutative": "is_commutative",
    "SetIsAggregate": "is_aggregate",
    "SetIsStateful": "is_stateful",
    "SetDoNotOptimize": "is_stateful",
    "SetAllowsUninitializedInput": "allows_uninitialized_input",
    "SetIsDistributedCommunication": "is_distributed_communication",
}
_PARAMETERS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("Attr", "Input", "Output", "Doc"), (bytes,)),
    **dict.fromkeys(FLAGS, ()),
    "Deprecated": (int, bytes),
}
#: These take code, and leave the signature alone.
_CALLBACKS = ("SetShapeFn", "SetTypeConstructor", "SetForwardTypeFn", "SetReverseTypeFn")


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    line: int
    text: bytes = b""
    number: int = 0


@dataclass(slots=True)
class Chain:
    line: int
    #: Empty when even the name can't be read.
    name: str = ""
    calls: list[Call] = field(default_factory=list)
    #: The first ``TFT_`` name given to SetTypeConstructor.
    full_type: str = ""
    branches: tuple[Branch, ...] = ()
    #: Why the calls are incomplete.
    failure: UnresolvedError | None = None


def find_chains(text: str) -> Iterator[Chain]:
    preprocessor = Preprocessor(REGISTRARS)
    cursor = Cursor(preprocessor.run(tokenize(_PRELUDE), tokenize(text)))
    return _Finder(cursor, preprocessor.watched).chains()


class _Finder:
    def __init__(self, cursor: Cursor, registrars: set[str]) -> None:
        self._cursor = cursor
        self._registrars = registrars
        self._constants = Constants(cursor)

    def chains(self) -> Iterator[Chain]:
        cursor = self._cursor
        # For each open bracket, the name before it, if that could be a header's macro.
        callees: list[Token | None] = []
        # The token at which a chain failed, which must not be reported again as another's start.
        reported = None
        while (token := cursor.peek()).text:
            if token.text == "(":
                is_new = cursor.peek(-2).text != "." and cursor.peek(-1) is not reported
                callees.append(cursor.peek(-1) if is_new else None)
            callee = callees.pop() if token.text == ")" and callees else None
            if token.text in _READABLE:
                yield (chain := self._chain())
                reported = cursor.peek() if chain.failure else None
            elif token.text in self._registrars:
                yield self._unreadable(token)
            elif callee and self._starts_chain(callee):
                yield self._unreadable(callee)
            else:
                self._constants.note_declaration()

    def _starts_chain(self, callee: Token) -> bool:
        """Spots ``MACRO(...).Input``, where a header's macro stands for REGISTER_OP."""
        return (
            self._cursor.peek(1).text == "."
            and self._cursor.peek(2).text in (*_PARAMETERS, *_CALLBACKS)
            and callee.text.isupper()
            and callee.text not in self._registrars
        )

    def _unreadable(self, macro: Token) -> Chain:
        self._cursor.take()
        # A macro that differs between builds has one more branch than the code after it.
        failure = UnresolvedError.by_token(macro, self._cursor.peek().branches)
        if macro.text in _OPAQUE:
            message = f"`{macro.text}` works the signature out at run time"
            failure = UnresolvedError(message, macro.line)
        return Chain(macro.line, failure=failure)

    def _chain(self) -> Chain:
        start = self._cursor.take()
        chain = Chain(start.line, branches=start.branches)
        try:
            chain.name = self._call(start, (bytes,), chain).text.decode(errors="replace")
            while not self._ends(chain):
                self._method(chain)
        except UnresolvedError as failure:
            chain.failure = failure.with_traceback(None)
        return chain

    def _ends(self, chain: Chain) -> bool:
        semicolon = self._cursor.peek()
        if semicolon.text in _READABLE and not optional_branches(
            semicolon.branches, chain.branches
        ):
            raise UnresolvedError("no semicolon ends it", self._cursor.peek(-1).line)
        if not self._cursor.accept(";"):
            return False
        if not optional_branches(semicolon.branches, chain.branches):
            return True
        # In other builds the chain may go on, in another branch or after the #endif.
        after = self._cursor.peek()
        return after.text != "." and not optional_branches(after.branches, chain.branches)

    def _method(self, chain: Chain) -> None:
        cursor = self._cursor
        if not cursor.accept("."):
            raise UnresolvedError.by_token(cursor.peek(), chain.branches)
        method = cursor.peek()
        is_certain = not optional_branches(method.branches, chain.branches)
        if method.text in _CALLBACKS and cursor.accept(method.text, "("):
            start = cursor.position
            self._skip_arguments(method)
            if method.text == "SetTypeConstructor" and is_certain:
                names = (token.text for token in cursor.since(start))
                chain.full_type = next((name for name in names if name.startswith("TFT_")), "")
        elif method.text in _PARAMETERS and is_certain:
            chain.calls.append(self._call(cursor.take(), _PARAMETERS[method.text], chain))
        else:
            raise UnresolvedError.by_token(method, chain.branches)

    def _call(self, method: Token, parameters: tuple[type, ...], chain: Chain) -> Call:
        cursor = self._cursor
        if not cursor.accept("("):
            raise UnresolvedError.by_token(cursor.peek(), chain.branches)
        values: list[bytes | int] = []
        start = cursor.position
        while not cursor.accept(")"):
            if values:
                cursor.accept(",")
            values.append(self._constants.evaluate(chain.branches, ends=(",", ")")))
        for token in cursor.since(start):
            require_utf8(token.text, token.line)
        if tuple(map(type, values)) != parameters:
            raise UnresolvedError(f"`{method.text}` has the wrong arguments", method.line)
        text = next((value for value in values if isinstance(value, bytes)), b"")
        number = next((value for value in values if isinstance(value, int)), 0)
        return Call(method.text, method.line, text, number)

    def _skip_arguments(self, method: Token) -> None:
        depth = 1
        while depth:
            token = self._cursor.peek()
            if not token.text or token.text in _READABLE:
                raise UnresolvedError(f"the bracket of `{method.text}` is not closed", method.line)
            self._cursor.take()
            # Two branches may each open the same bracket, so only the first counts.
            if token.text in ("(", ")") and not any(
                branch.is_alternative
                for branch in optional_branches(token.branches, method.branches)
            ):
                depth += 1 if token.text == "(" else -1
