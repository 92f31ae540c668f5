"""One op's entry in the reference."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.categories import CUSTOM
from sphinxext.tfops.registry.model import Arg, Attr, Op, Prose
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.signature import arg_type, explain_attr
from sphinxext.tfops.render.content import (
    Box,
    Content,
    Heading,
    Inline,
    Item,
    Line,
    Link,
    OpLinks,
    Span,
    code,
    joined,
)
from sphinxext.tfops.render.markdown import markdown_blocks, markdown_line
from sphinxext.tfops.render.op.facts import fact_lines
from sphinxext.tfops.render.values import value_text
from sphinxext.tfops.values import DType, text_of


def render_op(
    name: str, registry: Registry, links: OpLinks, anchor: str, authored: Sequence[Content] = ()
) -> list[Content]:
    """All that stands under the op's heading, whose anchor is `anchor`."""
    return [*_Entry(name, registry, links, anchor).content(authored)]


class _Entry:
    def __init__(self, name: str, registry: Registry, links: OpLinks, anchor: str) -> None:
        self.name = name
        self.registry = registry
        self.all_links = links
        self.anchor = anchor
        self.op = registry.op(name)
        self.prose = registry.prose(name) or Prose("")
        self.is_custom = registry.category(name) == CUSTOM
        #: The parts that our notes fill in for lack of upstream prose.
        self.noted: list[Inline] = []

    def links(self, name: str) -> Link | None:
        return None if name == self.name else self.all_links(name)

    def content(self, authored: Sequence[Content]) -> Iterator[Content]:
        op = self.op
        if op:
            yield Line([Span([*self.signature(op)], tag="code")], "tf-signature")
        summary = self.prose.summary or self.registry.note(self.name)
        if summary:
            yield Line(markdown_line(" ".join(summary.split()), self.links), "tf-summary")
            if not self.prose.summary:
                self.noted.append("the summary")
        if op and op.deprecation:
            yield self.deprecation(op.deprecation.version, op.deprecation.explanation)
        if self.prose.description:
            yield from markdown_blocks(self.prose.description, self.links)
        yield from authored
        if op:
            yield from self.members(op)
        yield from fact_lines(self.name, self.registry, self.all_links)
        yield from self.origin()

    def signature(self, op: Op) -> Iterator[Inline]:
        def listed(args: Sequence[Arg]) -> str:
            return ", ".join(": ".join(filter(None, (arg.name, arg_type(arg)))) for arg in args)

        yield Span(op.name, tag="strong")
        yield f"({listed(op.inputs)})"
        if op.outputs:
            yield f" → {listed(op.outputs)}"

    def deprecation(self, version: int, explanation: str) -> Line:
        text: list[Inline] = [
            Span("Deprecated.", tag="strong"),
            f" TensorFlow refuses it in graphs of GraphDef version {version} or later. ",
        ]
        is_replacement = explanation in self.registry
        advice = f"Use `{explanation}`." if is_replacement else explanation
        return Line([*text, *markdown_line(advice, self.links)], "tf-deprecated")

    def members(self, op: Op) -> Iterator[Content]:
        taken = set(op.attrs)
        for title, args, prose in (
            ("Inputs", op.inputs, self.prose.inputs),
            ("Outputs", op.outputs, self.prose.outputs),
        ):
            if args:
                yield Heading(title)
            for arg in args:
                anchor = "" if arg.name in taken else f"{self.anchor}.{arg.name}"
                taken.add(arg.name)
                yield self.arg(arg, prose.get(arg.name, ""), anchor)
        if op.attrs:
            yield Heading("Attributes")
        for attr in op.attrs.values():
            body = Box([*self.attr_body(op, attr)], "tf-member-body")
            anchor = f"{self.anchor}.{attr.name}"
            yield Item(self.attr_head(attr), [body], "tf-member tf-attr", anchor)
        if op.control_outputs:
            yield Line(["Control outputs: ", *joined(map(code, op.control_outputs))])

    def arg(self, arg: Arg, prose: str, anchor: str) -> Item:
        head: list[Inline] = [code(arg.name, "tf-name"), " ", code(arg_type(arg), "tf-type")]
        if arg.holds:
            head += [" ", Span(f"({arg.holds})", "tf-quiet")]
        body = [Box(markdown_blocks(prose, self.links), "tf-member-body")] if prose else []
        return Item(Line(head, "tf-member-head"), body, "tf-member tf-arg", anchor)

    def attr_head(self, attr: Attr) -> Line:
        head: list[Inline] = [code(attr.name, "tf-name"), " ", code(attr.kind, "tf-type"), " "]
        if attr.default is None:
            head.append(Span("required", "tf-quiet"))
        else:
            head.append(Span(["default ", code(value_text(attr.default, True))], "tf-quiet"))
        if attr.minimum is not None:
            least = "minimum length" if attr.kind.startswith("list") else "minimum"
            head.append(Span(f", {least} {attr.minimum}", "tf-quiet"))
        if since := history.attr_since(self.name, attr.name):
            head.append(Span(f", since {history.version_text(since)}", "tf-quiet"))
        return Line(head, "tf-member-head")

    def attr_body(self, op: Op, attr: Attr) -> Iterator[Content]:
        prose = self.prose.attrs.get(attr.name, "")
        derived = explain_attr(op, attr.name)
        note = derived if prose else self.registry.attr_note(op, attr.name)
        if note and note != derived:
            self.noted.append(code(attr.name))
        if note != derived and derived:
            note = f"{note} {derived}"
        meaning = markdown_blocks(prose, self.links) if prose else []
        if note:
            meaning.append(Line(markdown_line(note, self.links)))
        yield Box(meaning or [Line(["Not documented."], "tf-quiet")], "tf-meaning")

        meanings = {
            value: self.registry.value_note(self.name, attr.name, text_of(value))
            for value in self.registry.known_values(self.name, attr)
        }
        if attr.allowed and not (meanings and all(meanings.values())):
            allowed = (self.allowed(attr, value) for value in attr.allowed)
            yield Line(["Allowed: ", *joined(allowed)], "tf-allowed")
        for value, text in meanings.items():
            if text:
                yield Line(markdown_line(text, self.links), "tf-enum", self.allowed(attr, value))

    def allowed(self, attr: Attr, value: DType | bytes) -> Inline:
        since = history.value_since(self.name, attr.name, value)
        text = code(value_text(value))
        return Span([text, f" (since {history.version_text(since)})"]) if since else text

    def origin(self) -> Iterator[Content]:
        text: list[Inline] = []
        if self.prose.origin:
            text.append(f"Text from {self.prose.origin}. ")
        if self.noted and self.prose.origin:
            text += ["Model-written notes stand in for ", *joined(self.noted), ". "]
        elif not self.prose.origin and not self.is_custom:
            text.append("Model-written notes. ")
        if bundled.facts(self.name):
            text.append(f"Facts as of TensorFlow {bundled.release().tensorflow}.")
        if text:
            yield Line(text, "tf-origin")
