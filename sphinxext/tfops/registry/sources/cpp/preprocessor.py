"""Runs a file's directives, without its headers or the compiler's flags.

Where those would decide an ``#if``, every branch is kept and its tokens say so.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, takewhile

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.sources.cpp.conditions import holds
from sphinxext.tfops.registry.sources.cpp.macros import Macros
from sphinxext.tfops.registry.sources.cpp.tokens import (
    Branch,
    Budget,
    Cursor,
    Token,
    check_nesting,
    spell,
)

#: Includes the tokens that macros expand to.
MAX_TOKENS = 1_000_000


@dataclass(slots=True)
class _Conditional:
    line: int
    outer: tuple[Branch, ...]
    is_in_skipped_text: bool
    is_taken: bool = False
    last_unsettled: Branch | None = None


class Preprocessor:
    def __init__(self, watched: Iterable[str]) -> None:
        #: The names given, and those of the macros that lead to them.
        self.watched = set(watched)
        self._budget = Budget(MAX_TOKENS, "tokens")
        self._macros = Macros(self._budget)
        self._open: list[_Conditional] = []
        self._branches: tuple[Branch, ...] = ()
        self._is_skipping = False

    def run(self, *files: Iterable[Token]) -> list[Token]:
        return list(self._macros.expand(self._code(self._counted(chain(*files)))))

    def _counted(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            self._budget.spend(1, token.line)
            yield token

    def _code(self, tokens: Iterator[Token]) -> Iterator[Token]:
        starts_line = True
        for token in tokens:
            if starts_line and token.text == "#":
                self._directive(list(takewhile(lambda part: part.kind != "newline", tokens)))
                continue
            starts_line = token.kind == "newline"
            if not starts_line and not self._is_skipping:
                yield token._replace(branches=self._branches) if self._branches else token
        if self._open:
            raise InputError("this #if has no #endif; is the file cut short?", self._open[-1].line)

    def _directive(self, tokens: list[Token]) -> None:
        if not tokens:
            return
        keyword, line, rest = tokens[0].text, tokens[0].line, tokens[1:]
        if keyword in ("if", "ifdef", "ifndef"):
            self._open.append(_Conditional(line, self._branches, self._is_skipping))
            check_nesting(len(self._open), "conditions", line)
            self._enter(tokens)
        elif keyword in ("elif", "elifdef", "elifndef", "else", "endif") and not self._open:
            raise InputError(f"this #{keyword} has no #if; remove it or add one", line)
        elif keyword in ("elif", "elifdef", "elifndef", "else"):
            self._enter(tokens)
        elif keyword == "endif":
            self._leave()
        elif keyword == "define" and rest and not self._is_skipping:
            self._macros.define(rest, self._branches)
            if any(token.text in self.watched for token in rest):
                self.watched.add(rest[0].text)
        elif keyword == "undef" and rest and not self._is_skipping:
            self._macros.undefine(rest[0].text, self._branches)

    def _enter(self, directive: list[Token]) -> None:
        conditional = self._open[-1]
        self._branches = conditional.outer
        is_over = conditional.is_taken or conditional.is_in_skipped_text
        outcome = False if is_over else self._outcome(directive)
        self._is_skipping = outcome is False
        conditional.is_taken |= outcome is True
        earlier = conditional.last_unsettled
        if outcome is None:
            branch = Branch(f"#{spell(directive)[:80]}", directive[0].line, bool(earlier))
            conditional.last_unsettled = branch
            self._branches += (branch,)
        elif outcome and earlier:
            self._branches += (Branch(earlier.directive, earlier.line, is_alternative=True),)

    def _leave(self) -> None:
        conditional = self._open.pop()
        self._branches = conditional.outer
        self._is_skipping = conditional.is_in_skipped_text

    def _outcome(self, directive: list[Token]) -> bool | None:
        cursor = Cursor([token._replace(branches=self._branches) for token in directive])
        keyword = cursor.take().text
        if keyword == "else":
            return True
        if keyword.endswith("def"):
            is_defined = self._macros.is_defined(cursor.take())
            return None if is_defined is None else is_defined != keyword.endswith("ndef")
        expression = []
        while (token := cursor.take()).text:
            if token.text == "defined":
                has_brackets = cursor.accept("(")
                is_defined = self._macros.is_defined(cursor.take())
                if has_brackets:
                    cursor.take()
                if is_defined is not None:
                    token = token._replace(kind="number", text=str(int(is_defined)))
            expression.append(token)
        return holds(list(self._macros.expand(expression)))
