"""Names that stay the same when a model is exported again."""

import re
from collections import Counter
from collections.abc import Iterable

# Tracing numbers each function; older releases append a hash.
_COUNTER = re.compile(
    r"(?:_\d{1,15})+(?=_rewritten$|_grad_\d|$)|_(?=\w*[a-z])(?=\w*[A-Z0-9])[^\W_]{11}$"
)
# The scope of a lookup table's initialiser is numbered by the process too.
_TABLE_COUNTER = re.compile(r"(?<=key_value_init)\d+")
#: Many names are built on one scope, so a longer one is cut.
MAX_SCOPE_LENGTH = 1000
_PLAIN_CALL = re.compile(r"(Stateful)?PartitionedCall(_\d+)?")


class UniqueNames:
    """Hands out each name once; a repeat gets "~2", "~3" and so on."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = Counter(iter(taken))

    def claim(self, name: str) -> str:
        claimed = name
        while claimed in self._uses:
            self._uses[name] += 1
            claimed = f"{name}~{self._uses[name]}"
        self._uses[claimed] = 1
        return claimed


def function_stem(name: str) -> str:
    return _COUNTER.sub("", name[:MAX_SCOPE_LENGTH]) or name[:MAX_SCOPE_LENGTH]


def node_stem(name: str) -> str:
    return _TABLE_COUNTER.sub("", name)


def function_keys(names: Iterable[str]) -> dict[str, str]:
    """Each function's name without its counter; the counters' order tells twins apart."""
    unique = UniqueNames()
    in_counter_order = sorted(names, key=lambda name: (len(name), name))
    return {name: unique.claim(function_stem(name)) for name in in_counter_order}


def call_scope(call_name: str, function: str) -> str:
    """The name scope for the nodes of a called function."""
    scope, _, last = call_name.rpartition("/")
    if _PLAIN_CALL.fullmatch(last):
        return scope
    return call_name.replace(function, function_stem(function))


def without_overlap(scope: str, name: str) -> str:
    """`name` without the leading scopes in which `scope` already ends."""
    position = name.rfind("/", 0, len(scope) + 1)
    while position > 0:
        if f"/{scope}".endswith(f"/{name[:position]}"):
            return name[position + 1 :]
        position = name.rfind("/", 0, position)
    return name
