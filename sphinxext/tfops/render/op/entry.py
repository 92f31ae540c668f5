"""One op's entry in the reference."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.categories import CUSTOM
from sphinxext.tfops.registry.errata import corrected
from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.registry.history import Version
from sphinxext.tfops.registry.lookup import python_names
from sphinxext.tfops.registry.model import SIDES, Arg, Attr, Op, Prose
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.registry.signature import arg_type, explain_attr, governing_attrs
from sphinxext.tfops.render.anchors import python_docs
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
from sphinxext.tfops.render.op.dtypes import dtype_list
from sphinxext.tfops.render.op.example import example_box
from sphinxext.tfops.render.op.facts import fact_lines
from sphinxext.tfops.render.op.sections import with_sections_in_rows
from sphinxext.tfops.render.op.upstream import adds_to, row_text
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
        written = registry.prose(name) or Prose("")
        #: Our notes lead TensorFlow's own ops. Any other op's own text does.
        self.is_ours = name in bundled.names()
        self.prose = corrected(name, written) if self.is_ours else written
        self.is_corrected = self.prose is not written
        if self.op and not self.is_ours:
            self.prose = with_sections_in_rows(self.op, written)

    def links(self, name: str) -> Link | None:
        return None if name == self.name else self.all_links(name)

    def content(self, authored: Sequence[Content]) -> Iterator[Content]:
        op, prose = self.op, self.prose
        if op:
            yield Line([Span([*self.signature(op)], tag="code")], "tf-signature")
        note = self.registry.note(self.name)
        if summary := note if self.is_ours else prose.summary or note:
            yield Line(markdown_line(" ".join(summary.split()), self.links), "tf-summary")
        if functions := python_names(self.name):
            linked = (code(one, link=Link(python_docs(one))) for one in functions)
            yield Line(["Python: ", *joined(linked)], "tf-python")
        if op and op.deprecation:
            yield self.deprecation(op.deprecation.version, op.deprecation.explanation)
        if prose.description and not self.is_ours:
            yield from markdown_blocks(prose.description, self.links)
        yield from authored
        # A source may have redefined the op.
        if op and op == bundled.op(self.name):
            yield from example_box(self.name)
        if op:
            yield from self.members(op)
        if self.is_ours:
            yield from self.upstream(note)
        yield from fact_lines(self.name, self.registry, self.all_links)
        yield from self.origin()

    def upstream(self, note: str) -> Iterator[Box]:
        summary, description = " ".join(self.prose.summary.split()), self.prose.description
        blocks = markdown_blocks(description, self.links) if description.strip() else []
        # A summary may stop in the middle of a sentence that its description ends.
        runs_on = bool(blocks) and not summary.endswith(".")
        if summary and (runs_on or adds_to(summary, note, self.name)):
            blocks.insert(0, Line(markdown_line(summary, self.links)))
        if blocks:
            yield Box([Heading("TensorFlow’s text"), *blocks], "tf-upstream tf-text")

    def signature(self, op: Op) -> Iterator[Inline]:
        def listed(args: Sequence[Arg]) -> str:
            return ", ".join(": ".join(filter(None, (arg.name, arg_type(arg)))) for arg in args)

        implied = governing_attrs(op, inputs_only=True)
        required = ", ".join(
            f"{attr.name}: {attr.kind}"
            for attr in op.attrs.values()
            if attr.default is None and attr.name not in implied
        )
        yield Span(op.name, "tf-long", tag="strong")
        yield f"({'; '.join(filter(None, (listed(op.inputs), required)))})"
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
        for side in SIDES:
            if args := getattr(op, side):
                yield Heading(side.capitalize())
            for arg in args:
                anchor = "" if arg.name in taken else f"{self.anchor}.{arg.name}"
                taken.add(arg.name)
                note = self.registry.arg_note(op, side, arg.name) if self.is_ours else ""
                meaning = self.meaning(arg.name, note, getattr(self.prose, side).get(arg.name, ""))
                body = Box(meaning, "tf-member-body")
                yield Item(self.arg_head(arg), [body], "tf-member tf-arg", anchor)
        if op.attrs:
            yield Heading("Attributes")
        for attr in op.attrs.values():
            body = Box([*self.attr_body(op, attr)], "tf-member-body")
            anchor = f"{self.anchor}.{attr.name}"
            yield Item(self.attr_head(attr), [body], "tf-member tf-attr", anchor)
        if op.control_outputs:
            yield Line(["Control outputs: ", *joined(map(code, op.control_outputs))])

    def meaning(self, name: str, note: str, text: str) -> list[Content]:
        """`text` is a source's own on the member."""
        own: list[Content] = [Line(markdown_line(note, self.links))] if note else []
        if not self.is_ours or not note:
            blocks = [*(markdown_blocks(text, self.links) if text else ()), *own]
            return [Box(blocks or [Line(["Not documented."], "tf-quiet")], "tf-meaning")]
        more = [row_text(text, self.links)] if adds_to(text, note, name) else []
        return [Box(own, "tf-meaning"), *more]

    def arg_head(self, arg: Arg) -> Line:
        head: list[Inline] = [
            code(arg.name, "tf-name tf-long"),
            " ",
            code(arg_type(arg), "tf-type"),
        ]
        if arg.holds:
            head += [" ", Span(f"({arg.holds})", "tf-quiet")]
        return Line(head, "tf-member-head")

    def attr_head(self, attr: Attr) -> Line:
        terms: list[Inline] = ["required"]
        if attr.default is not None:
            terms = ["default ", code(value_text(attr.default, True))]
        is_list = attr.kind.startswith("list")
        if attr.minimum is not None and (attr.minimum > 0 or not is_list):
            terms.append(f", {'minimum length' if is_list else 'minimum'} {attr.minimum}")
        if since := history.attr_since(self.name, attr.name):
            terms.append(f", since {history.version_text(since)}")
        name, kind = code(attr.name, "tf-name tf-long"), code(attr.kind, "tf-type")
        return Line([name, " ", kind, " ", Span(terms, "tf-quiet")], "tf-member-head")

    def attr_body(self, op: Op, attr: Attr) -> Iterator[Content]:
        text = self.prose.attrs.get(attr.name, "")
        derived = explain_attr(op, attr.name)
        note = derived if text and not self.is_ours else self.registry.attr_note(op, attr.name)
        note = f"{note} {derived}" if derived not in ("", note) else note
        lead, *upstream = self.meaning(attr.name, note, text)
        yield lead

        meanings = {
            value: self.registry.value_note(self.name, attr.name, text_of(value))
            for value in self.registry.known_values(self.name, attr)
        }
        if attr.allowed and not (meanings and all(meanings.values())):
            yield Line(["Allowed: ", *self.allowed_values(attr)], "tf-allowed")
        for value, line in meanings.items():
            if line:
                yield Line(markdown_line(line, self.links), "tf-enum", self.allowed(attr, value))
        yield from upstream

    def allowed_values(self, attr: Attr) -> Iterator[Inline]:
        dtypes = [value for value in attr.allowed if isinstance(value, DType)]
        if not dtypes:
            yield from joined(self.allowed(attr, value) for value in attr.allowed)
            return
        yield from dtype_list(dtypes)
        added: dict[Version, list[DType]] = {}
        for dtype in dtypes:
            if since := history.value_since(self.name, attr.name, dtype):
                added.setdefault(since, []).append(dtype)
        for index, since in enumerate(sorted(added)):
            yield from ["; " if index else " (", *dtype_list(added[since])]
            yield f" since {history.version_text(since)}"
        if added:
            yield ")"

    def allowed(self, attr: Attr, value: DType | bytes) -> Inline:
        since = history.value_since(self.name, attr.name, value)
        text = code(value_text(value))
        return Span([text, f" (since {history.version_text(since)})"]) if since else text

    def origin(self) -> Iterator[Content]:
        text = []
        if self.is_ours:
            has_example = example_of(self.name) is not None
            text.append(f"Model-written notes{' and example' if has_example else ''}.")
        elif not self.prose.origin and self.registry.category(self.name) != CUSTOM:
            text.append("Model-written notes.")
        if self.prose.origin:
            changed = (
                ", corrected here where it was false or did not apply" if self.is_corrected else ""
            )
            text.append(f"Text from {self.prose.origin}{changed}.")
        if self.is_ours:
            text.append(f"Facts as of TensorFlow {bundled.release().tensorflow}.")
        if text:
            yield Line([" ".join(text)], "tf-origin")
