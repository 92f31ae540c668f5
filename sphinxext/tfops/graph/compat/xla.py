"""Which ops XLA has kernels for, and which parts of a graph only XLA can run."""

from collections.abc import Mapping, Sequence

from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.ops.loaders import LOWERED_FOR_XLA
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.registry import bundled

MUST_COMPILE = "_XlaMustCompile"
_XLA_ON_CPU = "XLA_CPU_JIT"


def _devices(op: str) -> list[str]:
    facts = bundled.facts(op)
    return list(facts.kernels) if facts else []


def is_xla_op(op: str) -> bool:
    """Whether every kernel of the op is XLA's, or only calls XLA."""
    devices = _devices(op)
    compiled = [device for device in devices if device.startswith("XLA")]
    return bool(compiled) and (op.startswith("Xla") or compiled == devices)


def lacks_xla_kernel(op: str) -> bool:
    """Ops with no kernel at all are left out: they run on TPUs, whose kernels are not on record."""
    devices = _devices(op)
    return (
        bool(devices)
        and op not in LOWERED_FOR_XLA
        and not any(it.startswith("XLA") for it in devices)
    )


def xla_dtypes(op: str) -> Mapping[str, Sequence[str]]:
    """What the op's kernel for the CPU takes, for each type attribute that it restricts."""
    facts = bundled.facts(op)
    return facts.kernels.get(_XLA_ON_CPU, {}) if facts else {}


def has_xla_cpu_kernel(op: str) -> bool:
    return _XLA_ON_CPU in _devices(op)


def compiled_functions(program: Program) -> list[Function]:
    """Those made with ``jit_compile=True``, or called so."""
    functions = program.functions.values()
    found = [function for function in functions if function.attrs.get(MUST_COMPILE) is True]
    for node in program.graph.all_nodes() if functions else ():
        if node.attrs.get(MUST_COMPILE) is True:
            found += program.callees(node)
    return list(dict.fromkeys(found))
