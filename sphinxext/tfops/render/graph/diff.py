"""What changed between two models, as a page and as words."""

from collections.abc import Iterator, Sequence
from os.path import commonprefix

from sphinxext.tfops.graph.diff import Diff
from sphinxext.tfops.graph.diff.model import Change, Difference
from sphinxext.tfops.graph.views.model import View
from sphinxext.tfops.render.content import Box, Content, Fold, Heading, Inline, Line, Span, code
from sphinxext.tfops.render.values import value_text
from sphinxext.tfops.values import clipped, counted, rounded_count

MAX_OPEN_CHANGES = 30


def render_diff(diff: Diff, caption: Sequence[Content], strings: bool) -> Box:
    breaking = [change for change in diff.changes if change.is_breaking]
    inner = [change for change in diff.changes if change.what in ("layer", "node")]
    harmless = diff.changes[len(breaking) : len(diff.changes) - len(inner)]
    content: list[Content] = [Line([Span(_verdict(diff, len(breaking)), tag="strong")])]
    inside = f"{inner[0].what.capitalize()}s" if inner else ""
    for title, changes in (
        ("Breaks callers", breaking),
        ("For callers", harmless),
        (inside, inner),
    ):
        if changes:
            rows = [_row(change, strings) for change in changes]
            content += [Heading(title), *rows[:MAX_OPEN_CHANGES]]
            if rest := rows[MAX_OPEN_CHANGES:]:
                content.append(Fold([counted(len(rest), "more change")], rest, "tf-more"))
    if diff.old.view and diff.new.view and (totals := [*_totals(diff.old.view, diff.new.view)]):
        content += [Heading("Totals"), *totals]
    content.append(Line([" ".join(_remarks(diff))], "tf-quiet tf-remarks"))
    return Box([*caption, Box(content, "tf-header")], "tf-graph tf-diff")


def _verdict(diff: Diff, breaking: int) -> str:
    if not diff.changes:
        return "No changes."
    changes = counted(len(diff.changes), "change")
    if not breaking:
        return f"{changes}; nothing breaks a caller."
    return f"{changes}; {breaking:,} {'breaks' if breaking == 1 else 'break'} callers."


def _row(change: Change, strings: bool) -> Line:
    spans: list[Inline] = [] if change.what in ("layer", "node") else [f"{_noun(change)} "]
    name = clipped(change.label or change.name)
    spans.append(name if change.what == "needs" else code(name, "tf-name"))
    if change.signature:
        spans += [" of ", code(clipped(change.signature))]
    if text := change_text(change, strings):
        spans.append(f": {text}")
    return Line(spans, "tf-change", change.change)


def _noun(change: Change) -> str:
    return "the need of" if change.what == "needs" else change.what


def change_text(change: Change, strings: bool) -> str:
    texts = [_difference(one, strings) for one in change.differences]
    return clipped("; ".join(texts) or change.description, 600)


def _difference(difference: Difference, strings: bool) -> str:
    subject, old, new, is_private = difference
    if is_private and not strings:
        return f"{subject} differs (contents hidden)"
    before, after = (it if isinstance(it, str) else value_text(it, strings) for it in (old, new))
    if before == after:
        return f"{subject} differs"
    # "64 filters" and "128 filters" make "64 → 128 filters".
    first, second = before.split(" "), after.split(" ")
    if len(first) == len(second) == 2 and first[1].removesuffix("s") == second[1].removesuffix("s"):
        before = first[0]
    elif len(first) == len(second) == 2 and commonprefix([first, second]):
        after = second[1]
    return f"{subject} {before or 'none'} → {after or 'none'}".lstrip()


def _totals(old: View, new: View) -> Iterator[Line]:
    parameters = [view.parameters.count if view.parameters else None for view in (old, new)]
    costs = [view.cost.total if view.cost else None for view in (old, new)]
    for label, (before, after), words in (
        ("parameters", parameters, "{:,}".format),
        ("multiply-adds", costs, rounded_count),
    ):
        if before or after:
            first, second = ("unknown" if it is None else words(it) for it in (before, after))
            text = f"{first}, as before" if before == after else f"{first} → {second}"
            if before is not None and after is not None and before != after:
                text += f" ({'+' if after > before else '-'}{words(abs(after - before))})"
            yield Line([text], label=label)


def _remarks(diff: Diff) -> Iterator[str]:
    if diff.resized and diff.changes:
        follow = "follows" if diff.resized == 1 else "follow"
        yield f"{counted(diff.resized, 'other layer')} only {follow} with new sizes."
    view = diff.new.view
    if view and view.signature and len(view.program.graph.signatures) > 2:
        yield f"The layers compared are those of {clipped(view.signature)}."
    yield "The weights’ values are not compared."
