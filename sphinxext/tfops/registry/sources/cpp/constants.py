"""Evaluates the strings and integers that a registration is given, and a file's constants."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass

from sphinxext.tfops.registry.sources.cpp.tokens import (
    Branch,
    Budget,
    Cursor,
    Token,
    check_nesting,
    integer,
    optional_branches,
)

#: Counts every use of a constant.
MAX_STRING_BYTES = 10_000_000

_TENSORFLOW_HELPERS = {
    "GetPaddingAttrString": b"padding: {'SAME', 'VALID'}",
    "GetPaddingAttrStringWithExplicit": b"padding: {'SAME', 'VALID', 'EXPLICIT'}",
    "GetExplicitPaddingsAttrString": b"explicit_paddings: list(int) = []",
    "GetMirrorPadModeAttrString": b"mode: {'REFLECT', 'SYMMETRIC'}",
    "GetConvnetDataFormatAttrString": b"data_format: {'NHWC', 'NCHW'} = 'NHWC'",
    "GetConvnet3dDataFormatAttrString": b"data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'",
    "GetConvnetDataFormat2D3DAttrString": (
        b"data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'"
    ),
    "GetConvnetFilterFormatAttrString": b"filter_format: {'HWIO', 'OIHW'} = 'HWIO'",
    "GetConvnet3dFilterFormatAttrString": b"filter_format: {'DHWIO', 'OIDHW'} = 'DHWIO'",
}
_STRING_TYPES = ("string", "string_view", "tstring", "StringPiece")
_ASSIGNMENTS = (("=",), ("+=",), ("[", "]", "="))
_ESCAPE = re.compile(
    rb"\\(?:([0-7]{1,3})|x([\da-fA-F]+)|(u[\da-fA-F]{4}|U[\da-fA-F]{8})|[ \t]*+\n|(.))"
)
_CONTROL_CHARACTERS = bytes.maketrans(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v")


class UnresolvedError(Exception):
    """Code whose meaning the file alone doesn't give."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line

    @classmethod
    def by_branch(cls, branch: Branch) -> "UnresolvedError":
        message = f"it depends on `{branch.directive}`, which this file doesn't settle"
        return cls(message, branch.line)

    @classmethod
    def by_token(cls, token: Token, given: tuple[Branch, ...]) -> "UnresolvedError":
        if unsettled := optional_branches(token.branches, given):
            return cls.by_branch(unsettled[0])
        if token.kind == "end":
            return cls("the file ends in the middle of it", token.line)
        return cls(f"`{token.text[:80]}` can't be resolved from this file", token.line)


@dataclass(frozen=True, slots=True)
class _Constant:
    #: None when it can't be evaluated, or the name has several values.
    value: bytes | int | None
    branches: tuple[Branch, ...]


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, universal, character = match.groups()
    if octal or hexadecimal:
        return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) % 256])
    if universal:
        return chr(min(int(universal[1:], 16), sys.maxunicode)).encode(errors="replace")
    return (character or b"").translate(_CONTROL_CHARACTERS)


def _literal(token: Token) -> bytes:
    inside = token.text.partition('"')[2][:-1].encode(errors="surrogateescape")
    if token.kind == "raw":
        return inside[inside.index(b"(") + 1 : inside.rindex(b")")]
    return _ESCAPE.sub(_unescape, inside)


class Constants:
    """Reads at a cursor that its caller moves through the file."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._budget = Budget(MAX_STRING_BYTES, "bytes of strings")
        #: A function is under its name and "()".
        self._by_name: dict[str, _Constant] = {}
        self._scopes: set[str] = set()
        self._follows_const = False

    def note_declaration(self) -> None:
        """Moves past one token, or past the constant that it names."""
        cursor = self._cursor
        before, token = cursor.peek(-1).text, cursor.take()
        if token.text in ("const", "constexpr", ";", "{", "}", "(", ")"):
            self._follows_const = token.kind == "name"
        elif token.kind != "name":
            return
        elif before in ("namespace", "class", "struct"):
            self._scopes.add(token.text)
            while cursor.accept("::"):
                self._scopes.add(cursor.take().text)
        elif cursor.accept("(", ")", "{"):
            is_simple = cursor.accept("return")
            self._record(f"{token.text}()", token, is_simple)
        elif any(cursor.accept(*sign) for sign in _ASSIGNMENTS) or (
            before in _STRING_TYPES and cursor.peek().text in ("(", "{")
        ):
            self._record(token.text, token, self._follows_const)

    def _record(self, key: str, name: Token, is_constant: bool) -> None:
        value = None
        if is_constant:
            with suppress(UnresolvedError):
                value = self.evaluate(name.branches, ends=(";", ","))
        earlier = self._by_name.get(key)
        if earlier is None or earlier.value != value:
            self._by_name[key] = _Constant(None if earlier else value, name.branches)

    def evaluate(self, given: tuple[Branch, ...], ends: tuple[str, ...]) -> bytes | int:
        """The expression up to one of `ends`, in builds that take the `given` branches."""
        start = self._cursor.position
        value = self._sum(given, 0)
        for token in [*self._cursor.since(start), self._cursor.peek()]:
            if unsettled := optional_branches(token.branches, given):
                raise UnresolvedError.by_branch(unsettled[0])
        if self._cursor.peek().text not in ends:
            raise UnresolvedError.by_token(self._cursor.peek(), given)
        return value

    def _sum(self, given: tuple[Branch, ...], depth: int) -> bytes | int:
        first = self._term(given, depth)
        if isinstance(first, int):
            return first
        parts = [first]
        while self._cursor.accept("+"):
            token, part = self._cursor.peek(), self._term(given, depth)
            if isinstance(part, int):
                raise UnresolvedError.by_token(token, given)
            parts.append(part)
        return b"".join(parts)

    def _term(self, given: tuple[Branch, ...], depth: int) -> bytes | int:
        cursor = self._cursor
        token = cursor.peek()
        check_nesting(depth, "brackets", token.line)
        value: bytes | int | None
        if token.kind in ("string", "raw"):
            parts = []
            while cursor.peek().kind in ("string", "raw"):
                parts.append(_literal(cursor.take()))
                if cursor.peek().text in ("s", "sv"):
                    cursor.take()
            value = b"".join(parts)
        elif token.text in ("(", "{"):
            values = self._bracketed(given, depth)
            value = values[0] if len(values) == 1 else None
        elif token.kind == "name" or token.text == "::":
            value = self._named(given, depth)
        else:
            sign = -1 if cursor.accept("-") else 1
            value = integer(cursor.peek())
            if value is not None:
                value *= sign
                cursor.take()
        if value is None:
            raise UnresolvedError.by_token(token, given)
        while cursor.accept(".", "c_str", "(", ")") or cursor.accept(".", "data", "(", ")"):
            pass
        self._budget.spend(len(value) if isinstance(value, bytes) else 1, token.line)
        return value

    def _bracketed(self, given: tuple[Branch, ...], depth: int) -> list[bytes | int]:
        closer = ")" if self._cursor.take().text == "(" else "}"
        values = [self._sum(given, depth + 1)]
        while self._cursor.accept(","):
            values.append(self._sum(given, depth + 1))
        if not self._cursor.accept(closer):
            raise UnresolvedError.by_token(self._cursor.peek(), given)
        return values

    def _named(self, given: tuple[Branch, ...], depth: int) -> bytes | int:
        cursor = self._cursor
        cursor.accept("::")
        is_in_this_file = True
        while cursor.peek(1).text == "::":
            is_in_this_file &= cursor.take().text in self._scopes
            cursor.take()
        token, after = cursor.peek(), cursor.peek(1).text
        name = token.text
        if name in ("StrCat", "to_string", *_STRING_TYPES) and after in ("(", "{"):
            cursor.take()
            values = self._bracketed(given, depth)
            if name == "StrCat" or len(values) == 1:
                return b"".join(b"%d" % part if isinstance(part, int) else part for part in values)
            raise UnresolvedError.by_token(token, given)
        is_call = after == "(" and cursor.peek(2).text == ")"
        constant = self._by_name.get(f"{name}()" if is_call else name) if is_in_this_file else None
        if constant is None and is_call:
            constant = _Constant(_TENSORFLOW_HELPERS.get(name), ())
        if constant and (unsettled := optional_branches(constant.branches, given)):
            raise UnresolvedError.by_branch(unsettled[0])
        if constant is None or constant.value is None:
            raise UnresolvedError.by_token(token, given)
        cursor.position += 3 if is_call else 1
        return constant.value
