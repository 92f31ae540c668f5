"""Writes which faults in attributes the shape functions of the installed TensorFlow notice."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from maintain.attr_probes import least_to_notice, spoiling_values
from maintain.isolation import isolated

from sphinxext.tfops.graph.ops.shape_attrs import TABLE, Known, noticed_faults
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.signature import governing_attrs

SEED = 0


def faults() -> Iterator[str]:
    """Each is tried alone, since one may abort the process. That one is then left out."""
    for op in filter(None, map(bundled.op, sorted(bundled.names()))):
        for name in sorted(op.attrs.keys() - governing_attrs(op)):
            yield from (f"{op.name} {name} {rule}" for rule in spoiling_values(op.attrs[name]))


def find(seed: int, fault: str) -> list[Known | None]:
    name, attr, rule = fault.split()
    op = bundled.op(name)
    assert op
    return [least_to_notice(op, attr, rule, seed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=int, metavar="SEED", help="only try the present file")
    if (seed := parser.parse_args().check) is not None:
        listed = [" ".join(fault) for fault in noticed_faults()]
        print(json.dumps(dict(isolated(partial(find, seed), listed))))
        return
    ops = defaultdict(list)
    for fault, known in isolated(partial(find, SEED), [*faults()]):
        name, attr, rule = fault.split()
        if known:
            ops[attr, rule, known].append(name)
    lines = ["\t".join([*fault, " ".join(names)]) + "\n" for fault, names in sorted(ops.items())]
    TABLE.write_bytes("".join(lines).encode())
    print(f"{sum(map(len, ops.values()))} faults are noticed")


if __name__ == "__main__":
    main()
