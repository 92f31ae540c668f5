"""A node's attributes: value and meaning, quiet where they tell nothing new."""

from collections.abc import Iterator

from sphinxext.tfops.graph.ops.helpers.slices import MASKS
from sphinxext.tfops.graph.ops.privacy import is_private_attr
from sphinxext.tfops.graph.views.explain import attr_meaning
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.values import type_text, value_count, value_text
from sphinxext.tfops.values import Func, Tensor, Value, clipped

_SHOWN_ELSEWHERE = ("_output_shapes", "_class")
_MAX_DIGEST_VALUE = 40
_HIDDEN = "contents hidden"


def attr_rows(
    context: GraphContext, entry: Entry, is_explained: bool, is_repeat: bool
) -> list[Content]:
    """`is_explained`: a line above has already put the node's masks in words.

    `is_repeat`: an earlier node of the op has explained the attributes that only give types.
    """
    wired = entry.wired
    assert wired
    given = wired.node.attrs
    # Most nodes share their attributes with many others, and so can share their rows.
    alike = repr([_shown(context, it) for it in given.items() if it[0] not in _SHOWN_ELSEWHERE])
    key = (wired.node.op, alike, wired.node in context.hidden_constants, is_explained, is_repeat)
    if key in context.attr_rows:
        return context.attr_rows[key]
    rows = [*_rows(context, wired, is_explained, is_repeat)]
    context.attr_rows[key] = [_by_reference(context, entry, row) for row in rows]
    return rows


def _shown(context: GraphContext, attr: tuple[str, Value]) -> object:
    """Of a tensor, only as much as its row tells."""
    name, value = attr
    if isinstance(value, Tensor):
        return name, value_count(value.shape), value_text(value, context.strings)
    return attr


def _by_reference(context: GraphContext, first: Entry, row: Content) -> Content:
    """In a brief list, later nodes give the values of a fold, and a link for their meanings."""
    if not context.is_brief or not isinstance(row, Fold):
        return row
    lead, *values = row.summary
    return Line([Span([lead], link=context.link(first)), *values], "tf-digest")


def _rows(
    context: GraphContext, wired: Wired, is_explained: bool, is_repeat: bool
) -> Iterator[Content]:
    declared = wired.op.attrs if wired.op else {}
    given = wired.node.attrs
    is_model = context.view.is_model
    # The model view's input and output lines already give the types.
    implied = governing_attrs(wired.op) if wired.op and is_model else set()
    skipped = {*_SHOWN_ELSEWHERE, *(implied if is_repeat else ())}
    if is_model and is_explained:
        implied.update(MASKS)
    defaults: dict[str, Line] = {}
    others: dict[str, Line] = {}
    for name in dict.fromkeys([*declared, *given]):
        value = wired.attr(name)
        if name in skipped or (value is None and name not in given):
            continue
        default = declared[name].default if name in declared else None
        is_default = default is not None and type(value) is type(default) and value == default
        text = value_text(value, context.strings)
        mark = "" if not is_default else "default" if name in given else "default, not in the file"
        if _is_hidden(context, wired, name, value):
            text = type_text(value.dtype, value.shape) if isinstance(value, Tensor) else "…"
            mark = _HIDDEN
        row = _row(context, wired, name, value, text, mark)
        if is_default or name in implied or (is_model and name.startswith("_")):
            digest = f"{clipped(name)} {clipped(text, _MAX_DIGEST_VALUE)}"
            (defaults if is_default else others)[digest] = row
        else:
            yield row
    for lead, classes, rows in (
        ("also", "tf-implied", others),
        ("at their defaults", "tf-defaults", defaults),
    ):
        if rows:
            yield Fold([lead, f": {', '.join(rows)}"], [*rows.values()], classes, is_digest=True)


def _is_hidden(context: GraphContext, wired: Wired, name: str, value: Value) -> bool:
    if context.strings:
        return False
    if isinstance(value, Tensor):
        return wired.node in context.hidden_constants
    return is_private_attr(context.view.program.registry, wired, name, value)


def _row(
    context: GraphContext, wired: Wired, name: str, value: Value, text: str, mark: str
) -> Line:
    spans: list[Inline] = ["= "]
    items = value if isinstance(value, tuple) else (value,)
    if functions := [item.name for item in items if isinstance(item, Func) and item.name]:
        spans += joined(code(clipped(one), link=context.function_link(one)) for one in functions)
    else:
        spans.append(code(text, "tf-value"))
    if isinstance(value, Tensor):
        mark = mark or _tensor_remark(value, text, context.strings)
    if mark:
        spans += [" ", Span(f"({mark})", "tf-quiet")]
    meaning = attr_meaning(context.view.program.registry, wired, name, value)
    spans += ["  ", Span(context.markdown(meaning), "tf-meaning")]
    return Line(spans, "tf-attr", code(clipped(name)))


def _tensor_remark(tensor: Tensor, text: str, strings: bool) -> str:
    if tensor.shape.size == 0:
        return ""
    if tensor.dtype == "string" and not strings:
        return _HIDDEN
    if not tensor.head:
        return f"{value_count(tensor.shape) or 'values'}, not shown"
    return value_count(tensor.shape) if "…" in text else ""
