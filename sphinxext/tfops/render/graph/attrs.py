"""A node's attributes: value and meaning, quiet where they tell nothing new."""

from collections.abc import Iterator

from sphinxext.tfops.graph.ops.helpers.slices import MASKS
from sphinxext.tfops.graph.ops.privacy import is_private_attr
from sphinxext.tfops.graph.views.explain import attr_meaning
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.render.content import Content, Fold, Inline, Line, Span, code, joined
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.values import type_text, value_count, value_text
from sphinxext.tfops.values import Func, Tensor, Value, clipped

_SHOWN_ELSEWHERE = ("_output_shapes", "_class")
_MAX_DIGEST_VALUE = 40
_HIDDEN = "contents hidden"


def attr_rows(context: GraphContext, wired: Wired, is_explained: bool) -> list[Content]:
    """`is_explained`: a line above has already put the node's masks in words."""
    given = wired.node.attrs
    if "value" in given:
        return [*_rows(context, wired, is_explained)]
    # Most nodes share their attributes with many others, and so can share their rows.
    alike = repr([item for item in given.items() if item[0] not in _SHOWN_ELSEWHERE])
    key = (wired.node.op, alike, is_explained)
    if key not in context.attr_rows:
        context.attr_rows[key] = [*_rows(context, wired, is_explained)]
    return context.attr_rows[key]


def _rows(context: GraphContext, wired: Wired, is_explained: bool) -> Iterator[Content]:
    declared = wired.op.attrs if wired.op else {}
    given = wired.node.attrs
    is_model = context.view.is_model
    # The model view's input and output lines already give the types.
    implied = governing_attrs(wired.op) if wired.op and is_model else set()
    if is_model and is_explained:
        implied.update(MASKS)
    quiet: dict[str, list[str]] = {"at their defaults": [], "also": []}
    quiet_rows = []
    for name in dict.fromkeys([*declared, *given]):
        value = wired.attr(name)
        if name in _SHOWN_ELSEWHERE or (value is None and name not in given):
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
            quiet_rows.append(row)
            digest = f"{clipped(name)} {clipped(text, _MAX_DIGEST_VALUE)}"
            quiet["at their defaults" if is_default else "also"].append(digest)
        else:
            yield row
    if quiet_rows:
        if not quiet["at their defaults"]:
            quiet = {"attributes": quiet["also"]}
        summary = "; ".join(f"{lead}: {', '.join(items)}" for lead, items in quiet.items() if items)
        yield Fold([summary], quiet_rows, "tf-defaults", is_digest=True)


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
