"""Repairs the slips that prose has in every kind of source."""

import re
from collections.abc import Callable, Collection, Mapping
from textwrap import dedent

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.registry import first_sentence

_ENDS_NO_SENTENCE = re.compile(r"\b(an?|the|of|to|at|in|for|from|with|by|as|and|or|that)\Z")
_FORMULA_OR_ENTRY = re.compile(r"\w+:\s|[^`\n]*?(=|<-)")
_QUOTED = re.compile(r"`[^`\n]*+`")
# Where an api_def file forgot to end a heredoc, its next field became part of the text.
_LEAKED_FIELD = re.compile(r"^ *+}\n *+(in_arg|out_arg|attr) {$", re.MULTILINE)
_WORD = re.compile(r"[(*'\"]*+[A-Za-z][A-Za-z'-]*+[)*'\".,:;]*+")


def mend_source(source: Source) -> Source:
    mended = ((name, _mend(prose)) for name, prose in source.prose.items())
    return source._replace(prose={name: p for name, p in mended if p != Prose(p.origin)})


def undo_renames(
    prose: Prose, op: str, renamed: Mapping[str, str], members: Collection[str]
) -> Prose:
    """Puts the registry's names back where a wrapper's generator replaced them, in backticks.

    `renamed` maps the wrapper's names to the registry's. One that is among the op's `members`
    too stays, since it could mean either.
    """

    def original(quoted: re.Match[str]) -> str:
        name = quoted[0][1:-1]
        # Wrappers rename the op too (Mul is Multiply), which is certain only in this sentence.
        if quoted.string.startswith(" supports broadcasting", quoted.end()):
            return f"`{op}`" if op in bundled.names() and name not in bundled.names() else quoted[0]
        return quoted[0] if name in members else f"`{renamed.get(name, name)}`"

    return _edit(prose, lambda text: _QUOTED.sub(original, text))


def reads_as_sentences(text: str) -> bool:
    """Whether indented text is words, as opposed to code or a formula."""
    pieces = _QUOTED.sub("code", text).split()
    words = sum(1 for piece in pieces if _WORD.fullmatch(piece))
    return words >= 0.75 * len(pieces) and " = " not in _QUOTED.sub("", text)[:30]


def _edit(prose: Prose, change: Callable[[str], str]) -> Prose:
    def each(texts: Mapping[str, str]) -> dict[str, str]:
        return {name: changed for name, text in texts.items() if (changed := change(text))}

    return Prose(
        prose.origin,
        change(prose.summary),
        change(prose.description),
        each(prose.inputs),
        each(prose.outputs),
        each(prose.attrs),
    )


def _tidy(text: str) -> str:
    # Left over from "name: = text", by which a C++ doc string turned off the generated type.
    if text.startswith(("= ", ": ")):
        text = text[2:]
    if "}\n" in text and (leak := _LEAKED_FIELD.search(text)):
        text = text[: leak.start()]
    text = "\n".join(map(str.rstrip, text.split("\n"))).strip("\n")
    if text[:1].isspace() and (text[:4].strip(" ") or reads_as_sentences(text.split("\n\n")[0])):
        return dedent(text).lstrip()
    return text


def _mend(prose: Prose) -> Prose:
    prose = _edit(prose, _tidy)
    summary, _, overflow = prose.summary.partition("\n\n")
    description = _tidy("\n\n".join(filter(None, (overflow, prose.description))))
    if _runs_on(summary, description):
        words = first_sentence(description).split()
        summary = " ".join((summary, *words))
        if words[-1] == ".":
            summary = summary.replace(" .", ".", 1)
        end = 0
        for word in words:
            end = description.index(word, end) + len(word)
        description = _tidy(description[end:].lstrip(" "))
    return prose._replace(summary=summary.strip(), description=description)


def _runs_on(summary: str, description: str) -> bool:
    """A doc string's first line became the summary, wherever its sentence ended."""
    description = description.lstrip()
    if not summary or not description or summary[-1] in ".!?:" or description.startswith("```"):
        return False
    if _ENDS_NO_SENTENCE.search(summary[-8:]):
        return True
    return description[0].islower() and not _FORMULA_OR_ENTRY.match(description[:24])
