"""The bundled registry with a project's sources laid over it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from sphinxext.tfops.registry import bundled, notes
from sphinxext.tfops.registry.categories import CUSTOM, EXTERNAL
from sphinxext.tfops.registry.model import Attr, Kernel, Op, Prose, Side, Source
from sphinxext.tfops.registry.signature import explain_attr
from sphinxext.tfops.registry.versions import unversioned, version_of

# TensorFlow's resource manager fixes what these mean, whoever wrote the op.
_UNIVERSAL_ATTRS = ("container", "shared_name")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\.\.)[.!?](?= [^a-z]|$)")


class Registry:
    def __init__(self, sources: Sequence[Source] = ()) -> None:
        """Later sources win."""
        self.sources = tuple(sources)
        self._ops = {name: op for source in sources for name, op in source.ops.items()}

    @cached_property
    def names(self) -> list[str]:
        """Every op, in reading order: by name, ignoring case and leading underscores."""
        names = {*bundled.names(), *notes.table(EXTERNAL, "ops"), *self._ops}
        return sorted(names, key=lambda name: (name.lstrip("_").lower(), name))

    def __contains__(self, name: str) -> bool:
        return name in self._ops or name in bundled.names() or bool(notes.op_note(EXTERNAL, name))

    def op(self, name: str) -> Op | None:
        """The op's definition. An op that is registered outside the wheel has a note, but none."""
        return self._ops.get(name) or bundled.op(name)

    def category(self, name: str) -> str:
        if facts := bundled.facts(name):
            return facts.category
        return CUSTOM if name in self._ops else EXTERNAL

    def prose(self, name: str) -> Prose | None:
        merged = None
        for source in self.sources:
            if later := source.prose.get(name):
                merged = _overlay(merged, later) if merged else later
        return merged

    def go_function(self, name: str) -> str:
        found = (source.go_functions.get(name) for source in reversed(self.sources))
        return next(filter(None, found), "")

    def kernels(self, name: str) -> list[Kernel]:
        """Those that may be the op's, in the source that defines it."""
        found = (source.kernels for source in reversed(self.sources) if name in source.ops)
        return [kernel for kernel in next(found, ()) if kernel.op in (name, "")]

    def note(self, name: str) -> str:
        """One line on what the op does: ours, or else the first sentence of its own docs."""
        if facts := bundled.facts(name):
            return notes.op_note(facts.category, name)
        prose = self.prose(name)
        return first_sentence(prose.summary if prose else "") or notes.op_note(EXTERNAL, name)

    def attr_note(self, op: Op, attr: str) -> str:
        """One line on what the attribute means."""
        facts = bundled.facts(op.name)
        if facts and (
            note := notes.own_attr_note(facts.category, op.name, attr)
            or explain_attr(op, attr)
            or notes.shared_attr_note(facts.category, attr)
        ):
            return note
        prose = self.prose(op.name)
        return (
            first_sentence(prose.attrs.get(attr, "") if prose else "")
            or explain_attr(op, attr)
            or (notes.table(notes.SHARED, "attrs")[attr] if attr in _UNIVERSAL_ATTRS else "")
        )

    def arg_note(self, op: Op, side: Side, name: str) -> str:
        """One line on what an input or output holds: ours, or else from the op's own docs."""
        facts = bundled.facts(op.name)
        if facts and (note := notes.arg_note(facts.category, op.name, side, name)):
            return note
        prose = self.prose(op.name)
        return first_sentence(getattr(prose, side).get(name, "")) if prose else ""

    def value_note(self, name: str, attr: str, value: str) -> str:
        """One line on what this value of an enum attribute means."""
        facts = bundled.facts(name)
        return notes.value_notes(facts.category, name, attr).get(value, "") if facts else ""

    def known_values(self, name: str, attr: Attr) -> list[bytes]:
        """The strings that an attribute allows or, if it is free-form, is known to take."""
        facts = bundled.facts(name)
        if attr.allowed or not facts:
            return [value for value in attr.allowed if isinstance(value, bytes)]
        return [value.encode() for value in notes.own_values(facts.category, name, attr.name)]

    def other_versions(self, name: str) -> list[str]:
        return [other for other in self._families[unversioned(name)] if other != name]

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        families = defaultdict(list)
        for name in sorted(self.names, key=version_of):
            families[unversioned(name)].append(name)
        return families


def first_sentence(markdown: str) -> str:
    paragraph = " ".join(markdown.strip().split("\n\n", 1)[0].split())
    end = _SENTENCE_END.search(paragraph)
    return paragraph[: end.end()] if end else paragraph


def _overlay(earlier: Prose, later: Prose) -> Prose:
    """`later`, with the gaps that `earlier` can fill filled."""
    # A summary can run on into its description, so the two stay together.
    lead = later if later.summary else earlier
    merged = Prose(
        later.origin,
        lead.summary,
        later.description or lead.description,
        {**earlier.inputs, **later.inputs},
        {**earlier.outputs, **later.outputs},
        {**earlier.attrs, **later.attrs},
    )
    if merged == later:
        return later
    is_credited = later.origin in earlier.origin
    origin = earlier.origin if is_credited else f"{later.origin} and {earlier.origin}"
    return merged._replace(origin=origin)
