"""Recovers an op's prose from the docstring of its generated Python wrapper."""

import keyword
import re
from collections.abc import Iterator

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose
from sphinxext.tfops.registry.sources.mending import undo_renames

_DOCSTRING_START, _DOCSTRING_END = '\n  r"""', '\n  """\n'
_PLACEHOLDER = "TODO: add doc."
# The call that adds the node names the op, and passes each parameter under the registry's name.
_CALL = re.compile(r'\._apply_op_helper\(\s*"([\w>]+)",([^)]*)\)')
_KEYWORD_ARGUMENT = re.compile(r"(\w+)=(\w+)")
_ENTRY = re.compile(r"^  (\w+): ", re.MULTILINE)
_REST_OF_SENTENCE = r"(?:`[^`]*+`|[^`.])*+\."
_TYPE_SENTENCES = re.compile(
    rf"An optional {_REST_OF_SENTENCE}\s+Defaults\sto\s`.*?`\.(?=\s|$)"
    rf"|(?:A (?:mutable )?`Tensor`|A list of (?:mutable )?`Tensor` objects)\."
    rf" (?:Must be one of the following types:|(?:Must have|Has) the same type as) "
    rf"{_REST_OF_SENTENCE}"
    rf"|An? {_REST_OF_SENTENCE}"
)


def prose_in_module(text: str, origin: str) -> Iterator[tuple[str, Prose]]:
    """Splitting at the generator's fixed layout is many times faster than parsing Python."""
    for function in text.split("\ndef "):
        start = function.find(_DOCSTRING_START)
        end = function.find(_DOCSTRING_END, start)
        if 0 <= start < end and (call := _CALL.search(function, end)):
            docstring = function[start + len(_DOCSTRING_START) : end].replace("\n  ", "\n")
            names = {new: _unescape(old) for old, new in _KEYWORD_ARGUMENT.findall(call[2])}
            yield call[1], _prose(call[1], docstring, names, origin)


def _unescape(name: str) -> str:
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def _prose(op: str, docstring: str, names: dict[str, str], origin: str) -> Prose:
    # A description can have these headings too; the generated ones come last.
    above, _, returns = docstring.rpartition("\nReturns:\n")
    lead, _, arguments = above.rpartition("\nArgs:\n")
    summary, _, description = lead.partition("\n\n")
    inputs: dict[str, str] = {}
    attrs: dict[str, str] = {}
    # The last argument is the name of the node.
    for name, entry in _entries(arguments)[:-1]:
        generated, text = _split_entry(entry)
        is_input = "`Tensor`" in generated or not generated
        (inputs if is_input else attrs)[names.get(name, name)] = text
    prose = Prose(
        origin,
        "" if summary.strip() == _PLACEHOLDER else summary,
        description,
        inputs,
        _outputs(op, returns),
        attrs,
    )
    return undo_renames(prose, op, names, {*names.values()})


def _entries(section: str) -> list[tuple[str, str]]:
    pieces = _ENTRY.split(section)
    texts = (text.replace("\n    ", "\n") for text in pieces[2::2])
    return list(zip(pieces[1::2], texts, strict=True))


def _split_entry(entry: str) -> tuple[str, str]:
    """The generated sentences on the type, and the text. A leading space turns the former off."""
    match = _TYPE_SENTENCES.match(entry)
    if match is None:
        return "", entry.removeprefix(" ")
    return match[0], entry[match.end() + 1 :]


def _outputs(name: str, section: str) -> dict[str, str]:
    if section.startswith("  A tuple of `Tensor` objects ("):
        return {_unescape(output): _split_entry(text)[1] for output, text in _entries(section)}
    generated, text = _split_entry(section.replace("\n  ", "\n").removeprefix("  "))
    # Only the definition names a single output.
    op = bundled.op(name) if generated and text.strip() else None
    return {op.outputs[0].name: text} if op and op.outputs else {}
