"""Writes the shape signatures of the bundled ops that have no written rule.

Each is guessed from the installed TensorFlow's shape function, and kept only if it predicts that
function on random nodes and no run of the kernel belies it.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from maintain.isolation import isolated
from maintain.shape_checks import real_runs, wrong_inferences
from maintain.shape_guesses import guesses
from maintain.shape_probes import Prober

from sphinxext.tfops.graph.ops.families import SIGNATURES, signatures
from sphinxext.tfops.graph.ops.helpers.patterns import patterns
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import MAX_RANK
from sphinxext.tfops.registry import bundled

SEED = 0
#: Ops whose signature would be wrong in a way that neither probes nor runs reach.
UNTRUE = {
    "DebugNanCount",  # Its shape function says a scalar, but its kernel gives a vector.
    "LookupTableExport",  # A dense table's keys are a matrix.
    "XlaSpmdFullToShardShape",  # A serialized message decides.
    "_XlaMerge",  # It may give its second input.
}


def says_nothing(signature: str) -> bool:
    inputs, outputs = patterns(signature)
    return bool(outputs) and all(
        it.terms == ("*",) and it.most == MAX_RANK for it in inputs + outputs
    )


def find(name: str) -> Iterator[tuple[str, str]]:
    """Each guess with its fault, if any. The last counts.

    A guess is given before its kernel is run as well as after, since the run may abort.
    """
    op = bundled.op(name)
    assert op
    probes = 250 + 250 * min(len(op.inputs), 8)
    for signature in guesses(Prober(op), op):
        if says_nothing(signature):
            return
        fault = next(wrong_inferences(op, signature, SEED, probes), "")
        yield signature, fault
        if not fault:
            yield signature, next(filter(None, real_runs(op, signature, SEED, 40)), "")
            return


def check(seed: int, name: str) -> Iterator[tuple[str, str]]:
    op, signature = bundled.op(name), signatures()[name]
    assert op
    yield "inferred", next(wrong_inferences(op, signature, seed, 8), "")
    for fault in real_runs(op, signature, seed, 4):
        yield "ran", fault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--why", nargs="+", metavar="OP", help="only show the guesses for these")
    parser.add_argument("--check", type=int, metavar="SEED", help="only try the present file")
    options = parser.parse_args()
    if options.check is not None:
        print(json.dumps([*isolated(partial(check, options.check), [*signatures()])]))
    elif options.why:
        for name, (signature, fault) in isolated(find, options.why):
            print(name, signature, fault or "holds", sep="\t")
    else:
        names = sorted(bundled.names().keys() - shape_rule.by_op.keys() - UNTRUE)
        families = defaultdict(list)
        for name, (signature, fault) in dict(isolated(find, names)).items():
            if not fault:
                families[signature].append(name)
        lines = [f"{signature}\t{' '.join(ops)}\n" for signature, ops in sorted(families.items())]
        SIGNATURES.write_bytes("".join(lines).encode())
        print(
            f"{len(lines)} signatures serve {sum(map(len, families.values()))} of {len(names)} ops"
        )


if __name__ == "__main__":
    main()
