"""What changed between two models, as a page and as words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.diff import Diff
from sphinxext.tfops.graph.diff.model import RUNTIME, Change, Difference
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import View
from sphinxext.tfops.render.content import Box, Content, Fold, Heading, Inline, Line, Span, code
from sphinxext.tfops.render.values import value_text
from sphinxext.tfops.values import and_more, clipped, counted, rounded_count

#: In each part of the page. Only JSON lists more.
MAX_OPEN_CHANGES, MAX_LISTED_CHANGES = 30, 1000
#: More layers than this, added or removed in one piece, are summed up in a line.
_MAX_RUN = 8
_MAX_KINDS = 4
#: Keras's ``export`` offers one function under both names.
_KERAS_SIGNATURES = {"serve", "serving_default"}


def render_diff(diff: Diff, strings: bool) -> Box:
    breaking = [change for change in diff.changes if change.is_breaking]
    inner = [change for change in diff.changes if change.label]
    harmless = [change for change in diff.changes if not (change.is_breaking or change.label)]
    content: list[Content] = [Line([Span(_verdict(diff, len(breaking)), tag="strong")])]
    inside = "Nodes" if any(change.what == "node" for change in inner) else "Layers"
    for title, changes in (
        ("Breaks callers", breaking),
        ("Safe for callers", harmless),
        (inside, inner),
    ):
        if changes:
            content += [Heading(title), *_rows(changes, strings)]
    if diff.old.view and diff.new.view and (totals := [*_totals(diff.old.view, diff.new.view)]):
        content += [Heading("Totals"), *totals]
    content.append(Line([" ".join(_remarks(diff))], "tf-quiet tf-remarks"))
    return Box([Box(content, "tf-header")], "tf-graph tf-diff")


def _verdict(diff: Diff, breaking: int) -> str:
    if not diff.changes:
        return "No changes."
    changes = counted(len(diff.changes), "change")
    if not breaking:
        return f"{changes}; nothing breaks a caller."
    if len(diff.changes) == 1:
        return f"{changes}, which breaks callers."
    return f"{changes}; {breaking:,} {'breaks' if breaking == 1 else 'break'} callers."


def _rows(changes: Sequence[Change], strings: bool) -> list[Content]:
    runs: list[list[Change]] = []
    for change in changes:
        if runs and runs[-1][-1].change == change.change and change.continues:
            runs[-1].append(change)
        else:
            runs.append([change])
    parts: list[list[Change]] = []
    for run in runs:
        parts += [run] if len(run) > _MAX_RUN else [[change] for change in run]
    rows: list[Content] = []
    room, left = MAX_LISTED_CHANGES, len(changes)
    for part in parts:
        if room <= 0:
            rows.append(Line([f"{counted(left, 'more change')} not listed."], "tf-quiet"))
            break
        rows.append(_row(part[0], strings) if len(part) == 1 else _run_row(part))
        room, left = room - 1, left - len(part)
    if rest := rows[MAX_OPEN_CHANGES:]:
        folded = sum(map(len, parts[MAX_OPEN_CHANGES:]))
        more = Fold([counted(folded, "more change")], rest, "tf-more", is_overflow=True)
        return [*rows[:MAX_OPEN_CHANGES], more]
    return rows


def _run_row(run: Sequence[Change]) -> Line:
    kinds = Counter(change.kind for change in run)
    # The name of a layer of no known kind is a list of ops itself.
    named = [(kind, count) for kind, count in kinds.most_common() if kind.isidentifier()]
    texts = [f"{count:,} {clipped(kind, 60)}" for kind, count in named[:_MAX_KINDS]]
    others = len(run) - sum(count for _, count in named[:_MAX_KINDS])
    texts += [counted(others, "other")] if texts and others else []
    first, last = (code(clipped(it.label), "tf-name") for it in (run[0], run[-1]))
    spans: list[Inline] = [f"{counted(len(run), run[0].what)}, ", first, " to ", last]
    spans += [f": {', '.join(texts)}"] if texts else []
    return Line(spans, f"tf-change tf-{run[0].change}", run[0].change)


def _row(change: Change, strings: bool) -> Line:
    noun = "dependency" if change.what == "needs" else change.what
    is_plain = noun in ("layer", "node") or (change.what, change.name) == ("needs", RUNTIME)
    spans: list[Inline] = [] if is_plain else [f"{noun} "]
    name = clipped(change.label or change.name)
    spans.append(name if change.what == "needs" else code(name, "tf-name"))
    if names := change.signatures:
        spans += [" of ", code(clipped(", ".join(names[:3]))), and_more(len(names), 3)]
    if (text := change_text(change, strings)) and text != name:
        spans.append(f": {text}")
    return Line(spans, f"tf-change tf-{change.change}", change.change)


def change_text(change: Change, strings: bool) -> str:
    texts = [_difference(one, strings) for one in change.differences]
    return clipped("; ".join(texts) or change.description, 600)


def _difference(difference: Difference, strings: bool) -> str:
    subject, old, new, is_private = difference
    if old == new == "":
        return subject
    if is_private and not strings:
        return f"{subject} changed (contents hidden)"
    before, after = (it if isinstance(it, str) else value_text(it, strings) for it in (old, new))
    if before == after:
        return f"{subject} changed".lstrip()
    # "64 filters" and "128 filters" make "64 → 128 filters".
    first, second = before.split(" "), after.split(" ")
    if (
        len(first) == len(second) == 2
        and first[1].removesuffix("s") == second[1].removesuffix("s")
        and first[0][:1].isdigit()
        and not subject
    ):
        before = first[0]
    elif len(first) == len(second) == 2 and first[0] == second[0] and first[0].isalpha():
        after = second[1]
    return f"{subject} {before or 'none'} → {after or 'none'}".lstrip()


def _totals(old: View, new: View) -> Iterator[Line]:
    parameters = [old.parameter_count, new.parameter_count]
    costs = [old.multiply_adds, new.multiply_adds]
    for label, noun, (before, after), words in (
        ("size", "parameters", parameters, "{:,}".format),
        ("work", "multiply-adds", costs, rounded_count),
    ):
        if before or after:
            first, second = ("unknown" if it is None else words(it) for it in (before, after))
            text = f"{first} {noun}, as before" if before == after else f"{first} → {second} {noun}"
            if after is None:
                text = f"{first} {noun} → unknown"
            elif before is not None and before != after:
                text += f" ({'+' if after > before else '-'}{words(abs(after - before))})"
            yield Line([text], label=label)


def _remarks(diff: Diff) -> Iterator[str]:
    if diff.resized and diff.changes:
        yield f"As a result, sizes differ in {counted(diff.resized, 'other layer')}."
    view = diff.new.view
    offered = {*real_signatures(diff.new.graph)}
    if view and view.signature and len(offered) > 1 and offered != _KERAS_SIGNATURES:
        yield f"The layers compared are those of {clipped(view.signature)}."
    has_assets = any(side.graph.loading.asset_files for side in (diff.old, diff.new))
    yield f"The weights’ values {'and the asset files ' if has_assets else ''}are not compared."
