"""Groups entries by name scope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from sphinxext.tfops.graph.views.model import Entry

MAX_SCOPE_DEPTH = 12


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    #: The part of the scope that the enclosing group doesn't give.
    label: str
    members: list["Group | Entry"]

    def entries(self) -> Iterator[Entry]:
        for member in self.members:
            if isinstance(member, Group):
                yield from member.entries()
            else:
                yield member


_Item = tuple[int, list[str], Entry]


def group_by_scope(entries: Sequence[Entry], within: str = "") -> list[Group | Entry]:
    """`entries` are in dependency order. A scope with one entry makes no group."""
    prefix = f"{within}/" if within else ""
    items = [
        (index, entry.name.removeprefix(prefix).split("/", MAX_SCOPE_DEPTH), entry)
        for index, entry in enumerate(entries)
    ]
    return _members(items, 0)


def _members(items: list[_Item], depth: int) -> list[Group | Entry]:
    # A node named like a scope, as "add" beside "add/y", belongs in it.
    by_part: dict[str, list[_Item]] = {}
    ranked: list[tuple[int, Group | Entry]] = []
    for item in items:
        if len(item[1]) > depth:
            by_part.setdefault(item[1][depth], []).append(item)
        else:
            ranked.append((item[0], item[2]))
    for inside in by_part.values():
        if len(inside) == 1 or all(len(parts) == depth + 1 for _, parts, _ in inside):
            ranked += [(index, entry) for index, _, entry in inside]
            continue
        columns = zip(*(parts[depth:] for _, parts, _ in inside), strict=False)
        shared = [column[0] for column in takewhile(lambda part: len(set(part)) == 1, columns)]
        members = _members(inside, depth + len(shared))
        # By its last entry: a scope ends after those that feed it, but may start before them.
        ranked.append((inside[-1][0], Group("/".join(shared), members)))
    return [member for _, member in sorted(ranked, key=lambda pair: pair[0])]
