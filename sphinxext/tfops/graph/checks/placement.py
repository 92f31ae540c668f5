"""Where a node runs: its device, the nodes it must sit with, and whether a kernel exists."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache, lru_cache

from sphinxext.tfops.graph.checks.finding import Loaders, quoted
from sphinxext.tfops.graph.checks.kinds import attr_fault, has_kind
from sphinxext.tfops.graph.checks.reach import live_nodes
from sphinxext.tfops.graph.checks.scope import WHEN_RUN, Scope
from sphinxext.tfops.graph.compat.xla import lacks_xla_kernel
from sphinxext.tfops.graph.model import Loader, Node
from sphinxext.tfops.graph.ops.loaders import NEVER_RUN, REMOVABLE
from sphinxext.tfops.graph.ops.traits import CONSTANTS
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.values import DType, text_of

_INTEGER = r"\s*+[-+]?\d++(?:_\d++)*+\s*+"
_DEVICE = re.compile(
    rf"(?i:CPU|GPU|TPU|EPU|CUSTOM)(?::(?:\*|{_INTEGER}))?|device:[^:]*+:(?:\*|{_INTEGER})"
)
_HOST = re.compile(rf"job:[^:]*+|(?:replica|task):{_INTEGER}|(?::.*+)?", re.DOTALL)
_RUNTIME_DEVICE = re.compile(
    r"/|(?:/job:(?:\*|[A-Za-z]\w*+)|/(?:replica|task|cpu|CPU|gpu|GPU):(?:\*|\d++)"
    r"|/device:(?:\*|[A-Za-z]\w*+)(?::(?:\*|\d++))?)++",
    re.ASCII,
)
_OTHER_HOST = re.compile(r"/job:(?!(?:localhost|\*)(?:/|$))|/(?:replica|task):0*[1-9]")
_BAD_JOB_OR_NUMBER = re.compile(r"/job:(?!(?:\*|[A-Za-z]\w*+)(?:/|$))|:-\d", re.ASCII)
_COLOCATED_WITH = "loc:@"


def check_devices(scope: Scope) -> None:
    kept = cache(lambda: _surely_placed(scope.body))
    for wired in scope.body.nodes:
        node = wired.node
        is_colocated = bool(
            "_class" in node.attrs and scope.validating and _check_colocation(scope, wired)
        )
        if not node.device:
            continue
        # Python gives a colocated node the device of its partner, unread.
        fails_in_python = not is_colocated and not _is_device_in_python(node.device)
        step = scope.validating - {Loader.CPP} if fails_in_python else WHEN_RUN
        is_run_as_written = bool(scope.placing) or not scope.is_top_level
        fails_to_run = is_run_as_written and not _RUNTIME_DEVICE.fullmatch(node.device)
        if step or fails_to_run:
            message = "Its device can't be parsed; write it like '/job:worker/task:0/device:GPU:0'."
            step |= scope.placing | scope.starting if fails_to_run else WHEN_RUN
            # Python mends any other fault that it can parse.
            if _BAD_JOB_OR_NUMBER.search(node.device):
                step |= _in_python(scope, wired, is_colocated)
            scope.report(step, "invalid-device", message, wired, stops_running=False)
        elif _OTHER_HOST.search(node.device):
            step = scope.placing
            if not scope.is_top_level and not _follows_a_resource(wired):
                step = scope.starting if wired in kept() else WHEN_RUN
                step |= _in_python(scope, wired, is_colocated)
            if step:
                message = "Its device is on another machine of a cluster"
                message += "; export with 'clear_devices'."
                scope.report(step, "remote-device", message, wired, stops_running=False)


def _in_python(scope: Scope, wired: Wired, is_colocated: bool) -> Loaders:
    """``tf.saved_model.load``, if it runs this node of a function on the device that it names."""
    return WHEN_RUN if is_colocated else scope.rebuilding & scope.running(wired)


def _follows_a_resource(wired: Wired) -> bool:
    """A node that takes a handle is moved to the handle's device."""
    return wired.op is not None and any(arg.dtype == "resource" for arg in wired.op.inputs)


def _surely_placed(body: Body) -> set[Wired]:
    """The nodes of a function that the runtime neither cuts nor folds before it places them."""
    stateful = [it for it in body.nodes if it.op and it.op.is_stateful]
    names = {wired.node.name for wired in stateful}
    live = [
        wired
        for wired in live_nodes(body)
        if wired.node.op not in REMOVABLE or (wired.inputs and not names.isdisjoint(wired.controls))
    ]
    fed = [source for wired in stateful for source in body.data_producers(wired)]
    results = filter(None, (body.by_name.get(endpoint.node) for _, endpoint in body.returns))
    return {*stateful, *live, *results, *(it for it in fed if it.node.op in CONSTANTS)}


@lru_cache(maxsize=1024)
def _is_device_in_python(device: str) -> bool:
    others = [part for part in device.split("/") if not _HOST.fullmatch(part)]
    return not others or (len(others) == 1 and _DEVICE.fullmatch(others[0]) is not None)


def _check_colocation(scope: Scope, wired: Wired) -> bool:
    """Whether the node asks to sit with another."""
    groups = wired.node.attrs["_class"]
    if not (isinstance(groups, tuple) and has_kind(groups, "list(string)")):
        # Anything but a list is ignored, except by Python when it adds no prefix to the names.
        step = scope.validating - {Loader.CPP}
        if not isinstance(groups, tuple):
            step = WHEN_RUN if groups in (None, b"") else step - {Loader.GRAPH_DEF}
        if step:
            message = "Attribute '_class' must be a list of strings such as 'loc:@node'."
            scope.report(step, "colocation", message, wired, stops_running=False)
        return False
    has_partner = False
    for group in map(text_of, groups):
        if group.startswith(_COLOCATED_WITH):
            name = group.removeprefix(_COLOCATED_WITH)
            has_partner |= name != wired.node.name
            if scope.is_top_level and name not in scope.body.by_name:
                message = f"Attribute '_class' colocates the node with {quoted(name)}"
                message += ", which is not in the graph; remove that entry."
                scope.report(scope.importing, "colocation", message, wired)
    return has_partner


def check_kernels(scope: Scope) -> None:
    tensorflow = f"TensorFlow {bundled.release().tensorflow}"
    for wired in scope.body.nodes:
        # The facts say nothing about a function, or about a definition from the user's sources.
        if (op := wired.op) is None or op is not bundled.op(op.name):
            continue
        if (attrs := _kernel_attrs(op.name)) is None:
            message = f"{tensorflow} has no kernel for op {quoted(op.name)} on any device."
            scope.report(scope.placing, "no-kernel", message, wired)
        elif _has_only_labelled_kernels(op.name) and "_kernel" not in wired.node.attrs:
            message = f"Each kernel of op {quoted(op.name)} must be asked for by '_kernel'."
            scope.report(scope.placing, "no-kernel", message, wired)
        elif attrs:
            values = map(wired.attr, attrs)
            dtypes = tuple([value if isinstance(value, DType) else None for value in values])
            if types := _unsupported(op.name, dtypes):
                message = f"{tensorflow} has no kernel for op {quoted(op.name)} with {types}"
                scope.report(scope.placing, "no-kernel", f"{message} on any device.", wired)


def check_xla_kernels(scope: Scope, compiled: Container[Node]) -> None:
    for wired in scope.body.nodes if compiled else ():
        op = wired.node.op
        if wired.node in compiled and wired.op is bundled.op(op) and lacks_xla_kernel(op):
            message = f"XLA must compile this function, and has no kernel for op {quoted(op)}."
            scope.report(WHEN_RUN, "no-xla-kernel", message, wired)


@cache
def _has_only_labelled_kernels(op: str) -> bool:
    facts = bundled.facts(op)
    return bool(facts and facts.kernels and all(it.endswith(" labelled") for it in facts.kernels))


def _kernels(op: str) -> Sequence[Mapping[str, Sequence[str]]]:
    facts = bundled.facts(op)
    return list(facts.kernels.values()) if facts else []


@cache
def _kernel_attrs(op: str) -> tuple[str, ...] | None:
    """The type attributes that can leave the op without a kernel; None if it never has one."""
    kernels = _kernels(op)
    if not kernels and op.startswith(NEVER_RUN):
        return None
    return tuple(sorted({attr for limits in kernels for attr in limits})) if all(kernels) else ()


@lru_cache(maxsize=4096)
def _unsupported(op: str, dtypes: tuple[DType | None, ...]) -> str:
    """The types, in words, if they are valid for the op and yet no device takes them."""
    given = {
        attr: dtype for attr, dtype in zip(_kernel_attrs(op) or (), dtypes, strict=True) if dtype
    }
    definition = bundled.op(op)
    if definition is None or any(attr_fault(definition.attrs[attr], given[attr]) for attr in given):
        return ""
    for limits in _kernels(op):
        if all(given[attr] in limits[attr] for attr in limits if attr in given):
            return ""
    return " and ".join(f"{attr}={dtype}" for attr, dtype in given.items())
