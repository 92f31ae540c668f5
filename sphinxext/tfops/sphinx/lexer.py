"""Colours short pieces of Python. Pygments' own lexer takes an eighth of the reference's time."""

import keyword
from typing import ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Number, String, Text

_KEYWORD = rf"(?:{'|'.join(keyword.kwlist)})\b"
_STRING_START = "[bfr]{0,2}[\"']"


class ExampleLexer(RegexLexer):
    tokens: ClassVar = {
        "root": [
            (rf"(?:[^\w\"'#]++|(?!{_KEYWORD}|{_STRING_START})[^\W\d]\w*+)++", Text),
            (r"\d[\w.]*(?:(?<=[eE])[-+]\d+)?", Number),
            (r"""[bfr]{0,2}(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')""", String),
            (_KEYWORD, Keyword),
            (r"#.*", Comment.Single),
            (r".", Text),
        ]
    }
