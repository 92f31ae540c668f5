"""The macros that a file defines, and their expansion."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from sphinxext.tfops.registry.sources.cpp.tokens import (
    Branch,
    Budget,
    Cursor,
    Token,
    check_nesting,
    optional_branches,
    spell,
    tokenize,
)

#: Stands for an empty argument beside ``##``.
_NOTHING = Token("other", "", 0)
#: A longer token counts as several against the budget.
_CHARACTERS_PER_TOKEN = 32


@dataclass(frozen=True, slots=True)
class _Macro:
    branches: tuple[Branch, ...]
    #: None after ``#undef``.
    body: list[Token] | None
    #: None for an object-like macro.
    parameters: list[str] | None = None
    is_variadic: bool = False


class Macros:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._by_name: dict[str, _Macro] = {}

    def define(self, tokens: list[Token], branches: tuple[Branch, ...]) -> None:
        """`tokens` are those after ``#define``."""
        cursor = Cursor(tokens)
        name = cursor.take().text
        parameters, is_variadic = None, False
        if not cursor.peek().follows_space and cursor.accept("("):
            parameters = []
            while (token := cursor.take()).text not in (")", ""):
                if token.kind == "name":
                    parameters.append(token.text)
                elif token.text == "...":
                    is_variadic = True
                    if cursor.peek(-2).kind != "name":
                        parameters.append("__VA_ARGS__")
        self._by_name[name] = _Macro(branches, tokens[cursor.position :], parameters, is_variadic)

    def undefine(self, name: str, branches: tuple[Branch, ...]) -> None:
        self._by_name[name] = _Macro(branches, None)

    def is_defined(self, name: Token) -> bool | None:
        """None when a header, a compiler flag or an unsettled branch decides."""
        macro = self._by_name.get(name.text)
        if macro is None or optional_branches(macro.branches, name.branches):
            return None
        return macro.body is not None

    def expand(self, tokens: Iterable[Token], depth: int = 0) -> Iterator[Token]:
        """A macro that differs between builds stays a name, marked with the deciding branch."""
        source = iter(tokens)
        pending: list[Token] = []

        def take() -> Token | None:
            return pending.pop() if pending else next(source, None)

        while token := take():
            macro = self._by_name.get(token.text)
            if macro is None or token.text in token.expanded_from:
                yield token
                continue
            check_nesting(max(depth, len(token.expanded_from)), "macros", token.line)
            call = [] if macro.parameters is None else _call(iter(take, None))
            self._budget.spend(len(call), token.line)
            unsettled = optional_branches(macro.branches, token.branches)
            for part in call:
                unsettled = unsettled or optional_branches(part.branches, token.branches)
            arguments = _arguments(macro, call)
            if unsettled or macro.body is None or arguments is None:
                pending += reversed(call)
                yield _unsettled(token, unsettled[0]) if unsettled else token
                continue
            # As in the standard: what follows a finished expansion is no longer inside it.
            outer = token.expanded_from & (call[-1] if call else token).expanded_from
            self._budget.spend(len(outer), token.line)
            result = self._substitute(macro.body, arguments, token.line, depth)
            pending += reversed(_placed(result, token, outer | {token.text}))

    def _substitute(
        self, body: list[Token], arguments: dict[str, list[Token]], line: int, depth: int
    ) -> list[Token]:
        result: list[Token] = []
        cursor = Cursor(body)
        while cursor.peek().text:
            is_pasted = bool(result) and cursor.accept("##")
            token = cursor.take()
            if token.text == "#" and cursor.peek().text in arguments:
                piece = [_quoted(arguments[cursor.take().text])]
                self._spend(arguments[cursor.peek(-1).text], line)
            elif token.text not in arguments:
                piece = [token]
            elif is_pasted or cursor.peek().text == "##":
                piece = arguments[token.text] or [_NOTHING]
            else:
                self._spend(arguments[token.text], line)
                piece = list(map(_suspected, self.expand(arguments[token.text], depth + 1)))
            self._spend(piece, line)
            if is_pasted and result[-1].text != ",":
                result[-1] = _pasted(result[-1], piece[0])
                self._spend(result[-1:], line)
                result += piece[1:]
            elif is_pasted and piece == [_NOTHING]:
                result.pop()  # GCC's ", ##__VA_ARGS__" drops the comma.
            elif piece:
                result += [piece[0]._replace(follows_space=token.follows_space), *piece[1:]]
        return [token for token in result if token.text]

    def _spend(self, tokens: list[Token], line: int) -> None:
        length = sum(len(token.text) for token in tokens)
        self._budget.spend(max(1, len(tokens), length // _CHARACTERS_PER_TOKEN), line)


def _call(tokens: Iterator[Token]) -> list[Token]:
    """Takes a bracketed list of arguments, or one token if none opens."""
    call, depth = [], 0
    for token in tokens:
        call.append(token)
        depth += (token.text == "(") - (token.text == ")")
        if depth <= 0:
            break
    return call


def _arguments(macro: _Macro, call: list[Token]) -> dict[str, list[Token]] | None:
    """Parameter → tokens; None if `call` doesn't fit the macro."""
    if macro.parameters is None:
        return {}
    if len(call) < 2 or call[-1].text != ")":
        return None
    wanted, depth = len(macro.parameters), 0
    given: list[list[Token]] = [[]]
    for token in call[1:-1]:
        depth += (token.text == "(") - (token.text == ")")
        if token.text == "," and not depth and not (macro.is_variadic and len(given) == wanted):
            given.append([])
        else:
            given[-1].append(token)
    if macro.is_variadic and len(given) == wanted - 1:
        given.append([])
    if not wanted and given == [[]]:
        return {}
    return dict(zip(macro.parameters, given, strict=True)) if len(given) == wanted else None


def _placed(result: list[Token], use: Token, macros: frozenset[str]) -> list[Token]:
    """The tokens of an expansion, moved to where the macro was used."""
    merged = {inner: inner | macros for inner in {token.expanded_from for token in result}}
    return [
        Token(
            token.kind,
            token.text,
            use.line,
            token.follows_space if index else use.follows_space,
            token.branches or use.branches,
            merged[token.expanded_from],
            token.may_be_macro,
        )
        for index, token in enumerate(result)
    ]


def _unsettled(name: Token, branch: Branch) -> Token:
    return name._replace(
        branches=(*name.branches, branch),
        expanded_from=name.expanded_from | {name.text},
        may_be_macro=True,
    )


def _suspected(token: Token) -> Token:
    """A name in capitals that outlasts expansion is likely to be a header's macro."""
    is_suspect = token.kind == "name" and len(token.text) > 2 and token.text.isupper()
    return token._replace(may_be_macro=True) if is_suspect else token


def _quoted(tokens: list[Token]) -> Token:
    for token in tokens:
        if token.may_be_macro:
            return token._replace(kind="other")
    text = spell(tokens).replace("\\", "\\\\").replace('"', '\\"')
    return Token("string", f'"{text}"', 0)


def _pasted(left: Token, right: Token) -> Token:
    text = left.text + right.text
    kinds = [token.kind for token in islice(tokenize(text), 2)]
    return Token(
        kinds[0] if len(kinds) == 1 else "other",
        text,
        left.line,
        left.follows_space,
        max(left.branches, right.branches, key=len),
        may_be_macro=left.may_be_macro or right.may_be_macro,
    )
