"""Rewrites a formula as LaTeX that is safe and valid, for MathML and for pdflatex alike.

A formula reaches both unescaped, so it is parsed, and only known words are written out again.
"""

import re

from sphinxext.tfops.render.markdown import latex_words as words

_MAX_LENGTH = 2000
_MAX_DEPTH = 12
_TOKEN = re.compile(
    r"""\\(?:begin|end)\{\w++\} | \\[A-Za-z]++ | \\. | [A-Za-z]{3,}+
    | <-(?=\ ) | -> | [<>!]= | \.\.\. | '++ | .""",
    re.VERBOSE,
)
_NAME = re.compile(r"\{([A-Za-z]{2,}+(?:\\?_[A-Za-z]{2,}+)*+)\}")
_TEXT = re.compile(r"\{((?:[A-Za-z0-9 .,:;!?()\[\]=+*/'-]|\\?_)*+)\}")
_NEXT_WORD = re.compile(r" [A-Za-z]{3}")
_UNDERSCORE = re.compile(r"\\?_")
_ROW_END = "\\\\"
_CLOSERS = ("", "}", "&", _ROW_END, "\\right")


class _InvalidError(Exception):
    pass


def safe_latex(source: str) -> str | None:
    """None if the formula is empty, malformed or uses anything unknown."""
    if len(source) > _MAX_LENGTH:
        return None
    try:
        return _Reader(_undoubled(" ".join(source.split()))).formula() or None
    except _InvalidError:
        return None


def _undoubled(source: str) -> str:
    """Authors double backslashes to get them through Markdown: all, or only those that end rows."""
    if "\\" not in source.replace(_ROW_END, "") and re.search(r"\\\\[A-Za-z]{2}|\\\\\{", source):
        return source.replace(_ROW_END, "\\")
    return source.replace(_ROW_END * 2, _ROW_END)


def _require(condition: object) -> None:
    if not condition:
        raise _InvalidError


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self._depth = 0

    def formula(self) -> str:
        rows = self._rows("", words.ENVIRONMENTS["aligned"])
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else _environment("aligned", rows)

    def _peek(self) -> str:
        """The next token, which is empty at the end."""
        self._position += self._source.startswith(" ", self._position)
        match = _TOKEN.match(self._source, self._position)
        return match[0] if match else ""

    def _take(self) -> str:
        token = self._peek()
        self._position += len(token)
        return words.SPELLINGS.get(token, token)

    def _take_match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._peek()
        if match := pattern.match(self._source, self._position):
            self._position = match.end()
        return match

    def _rows(self, closer: str, columns: int) -> list[list[str]]:
        rows = [[self._sequence()]]
        while (token := self._take()) != closer:
            if token == _ROW_END:
                rows.append([])
            else:
                _require(token == "&" and len(rows[-1]) < columns)
            rows[-1].append(self._sequence())
        return rows

    def _sequence(self, closer: str = "") -> str:
        latex = ""
        while (token := self._peek()) not in (*_CLOSERS, closer) and not token.startswith("\\end{"):
            is_spaced = latex and self._source[self._position - 1] == " "
            atom = "{}" if token[0] in "^_'" else self._atom()
            if is_spaced or (atom[0].isalpha() and re.search(r"\\[A-Za-z]+$", latex[-20:])):
                latex += " "
            latex += atom + self._scripts(atom)
        # Writers strip a formula, which would leave the backslash of a final "\ " bare.
        return latex + "{}" if latex.endswith(" ") else latex

    def _group(self) -> str:
        """The rest of a group whose opening brace is taken."""
        latex = self._sequence()
        _require(self._take() == "}")
        return latex

    def _scripts(self, base: str) -> str:
        latex = ""
        if base in words.OPERATORS and self._peek() in ("\\limits", "\\nolimits"):
            latex = self._take()
        seen = set()
        while (token := self._peek()) and token[0] in "^_'":
            self._take()
            if token == "_" and self._peek() == "[":  # The author of x_[i] meant x[i].
                break
            side = "_" if token == "_" else "^"
            _require(side not in seen or (token == "^" and latex.endswith("'")))
            seen.add(side)
            latex += token if token[0] == "'" else token + self._argument()
        return latex

    def _argument(self) -> str:
        if self._peek() == "{":
            return self._atom()
        return f"{{{self._atom()}}}"

    def _atom(self) -> str:
        self._depth += 1
        _require(self._depth <= _MAX_DEPTH)
        latex = self._construct(self._take())
        self._depth -= 1
        return latex

    def _construct(self, token: str) -> str:
        if token in words.SYMBOLS:
            return token
        if token.isascii() and token.isalnum():
            return token if len(token) == 1 else self._word(token)
        if token == "{":
            return _braced(self._group())
        if token in words.ARITIES:
            return self._call(token)
        if token in words.TEXTS:
            return self._text(token)
        if token in words.SIZES:
            return token + self._delimiter()
        if token == "\\left":
            opening, inner = self._delimiter(), self._sequence()
            _require(self._take() == "\\right")
            return f"\\left{opening} {inner} \\right{self._delimiter()}"
        name = token.removeprefix("\\begin{").removesuffix("}")
        _require(name in words.ENVIRONMENTS)
        return _environment(name, self._rows(f"\\end{{{name}}}", words.ENVIRONMENTS[name]))

    def _word(self, word: str) -> str:
        """Sets a word as one name, where TeX would see a product of letters."""
        if f"\\{word}" not in words.FUNCTIONS | words.LETTERS:
            is_in_phrase = _NEXT_WORD.match(self._source, self._position)
            return f"\\mathit{{{word}}}" + ("\\;" if is_in_phrase else "")
        if word in ("max", "min") and self._peek() == "{":  # In max{a, b}, the braces show.
            self._take()
            return f"\\{word}\\{{{self._group()}\\}}"
        return f"\\{word}"

    def _call(self, command: str) -> str:
        if command in words.NAME_FONTS and (name := self._take_match(_NAME)):
            return command + _UNDERSCORE.sub(r"\\_", name[0])
        arity = words.ARITIES[command]
        if command == "\\sqrt" and self._peek() == "[":
            self._take()
            command += f"[{{{self._sequence(']')}}}]"
            _require(self._take() == "]")
        return command + "".join([self._argument() for _ in range(arity)])

    def _text(self, command: str) -> str:
        """MathML and pdflatex escape an underscore in text differently, so it goes outside."""
        if not (match := self._take_match(_TEXT)):
            raise _InvalidError
        return "\\_".join(f"{command}{{{piece}}}" for piece in _UNDERSCORE.split(match[1]))

    def _delimiter(self) -> str:
        token = self._take()
        _require(token in words.DELIMITERS)
        return token


def _braced(latex: str) -> str:
    # TeX unwraps a group of one accented atom, whose scripts then clash with the group's.
    has_scripted_accent = re.search("[_^']", latex) and any(a in latex for a in words.ACCENTS)
    return f"{{{latex}{{}}}}" if has_scripted_accent else f"{{{latex}}}"


def _environment(name: str, rows: list[list[str]]) -> str:
    # A row that starts with "[" or "*" would be read as an option of what comes before it.
    lines = (("{}" if row[0].startswith(("[", "*")) else "") + " & ".join(row) for row in rows)
    body = f" {_ROW_END} ".join(lines)
    return f"\\begin{{{name}}} {body} \\end{{{name}}}"
