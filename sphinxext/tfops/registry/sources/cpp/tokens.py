"""Splits C++ into the tokens that its preprocessor sees, in one pass.

Pygments' lexer won't do: it gives the body of a macro as one piece, not as tokens.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sphinxext.tfops.errors import InputError

#: For brackets in an expression, macros within macros and ``#if`` within ``#if``.
MAX_NESTING = 64
USE_DUMP = "run `tfops dump` on the compiled library and use its output as the source"

# Whatever opens runs to its end or to that of the input, so no text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<space> (?: [^\S\n]++ | \\[ \t]*+\n | //(?:\\[ \t]*+\n|[^\n])*+ | /\*.*?\*/ )++ )
    | (?P<newline> \n )
    | (?P<raw> (?:u8|[LuU])?R"(?P<fence>[^\s()\\]{0,16}+)\(.*?\)(?P=fence)" )
    | (?P<unclosed> /\* | (?:u8|[LuU])?R"[^\s()\\]{0,16}+\( )
    | (?P<string> (?:u8)?"(?:[^"\\\n]++|\\[ \t]*+\n|\\.)*+" )
    | (?P<number> \.?[0-9](?:[eEpP][+-]|'?\w|\.)*+ )
    | (?P<name> [\w$]++ )
    | (?P<other> '(?:[^'\\\n]++|\\.)*+' | ["'](?:[^\\\n]++|\\.)*+
        | \#\# | :: | \.\.\. | && | \|\| | << | >> | [-+<>=!]= | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_INTEGER = re.compile(r"(?:0x([\da-f]{1,16})|(0[0-7]{0,21})|([1-9]\d{0,18}))[ul]{0,3}", re.A | re.I)


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    """A branch of an ``#if`` that is unsettled: a header or a compiler flag decides it."""

    directive: str
    line: int
    #: An earlier branch of the same ``#if`` was kept too.
    is_alternative: bool


class Token(NamedTuple):
    #: The name of a group of the pattern above.
    kind: str
    text: str
    line: int
    follows_space: bool = False
    #: The unsettled branches that the token stands in, outermost first.
    branches: tuple[Branch, ...] = ()
    #: The macros that it came out of, which don't expand in it again.
    expanded_from: frozenset[str] = frozenset()
    #: A compiler may have replaced it by now, so its spelling can't be trusted.
    may_be_macro: bool = False


def optional_branches(
    branches: tuple[Branch, ...], given: tuple[Branch, ...]
) -> tuple[Branch, ...]:
    """Those of `branches` that may be left out of a build that takes all of `given`."""
    if branches is given:
        return ()
    taken = set(given)
    return tuple(branch for branch in branches if branch not in taken)


class Budget:
    """Bounds the work that a small file can ask for."""

    def __init__(self, limit: int, unit: str) -> None:
        self._left = limit
        self._message = f"the file expands to more than {limit:,} {unit}"

    def spend(self, amount: int, line: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise InputError(f"{self._message}; {USE_DUMP}", line)


def check_nesting(depth: int, what: str, line: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"{what} nest more than {MAX_NESTING} deep; {USE_DUMP}", line)


def tokenize(text: str) -> Iterator[Token]:
    """Leaves out comments and spaces, but not the newlines that end directives."""
    line, follows_space = 1, False
    for match in _TOKEN.finditer(text):
        kind, spelling = str(match.lastgroup), match[0]
        if kind == "unclosed":
            what = "comment" if spelling == "/*" else "raw string"
            raise InputError(f"this {what} is never closed; is the file cut short?", line)
        if kind != "space":
            yield Token(kind, spelling, line, follows_space)
        follows_space = kind in ("space", "newline")
        line += spelling.count("\n")


def spell(tokens: list[Token]) -> str:
    return "".join(f" {it.text}" if it.follows_space else it.text for it in tokens).lstrip()


def integer(token: Token) -> int | None:
    match = _INTEGER.fullmatch(token.text.replace("'", "")) if token.kind == "number" else None
    if match is None:
        return None
    hexadecimal, octal, decimal = match.groups()
    return int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)


class Cursor:
    """A place in a list of tokens. Past the last comes a token with no text."""

    def __init__(self, tokens: list[Token]) -> None:
        self.position = 0
        self._tokens = tokens
        self._end = Token("end", "", tokens[-1].line if tokens else 1)

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self._tokens[index] if 0 <= index < len(self._tokens) else self._end

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, *texts: str) -> bool:
        """Moves past these tokens, if they are next."""
        found = all(self.peek(ahead).text == text for ahead, text in enumerate(texts))
        if found:
            self.position += len(texts)
        return found

    def since(self, position: int) -> list[Token]:
        return self._tokens[position : self.position]
