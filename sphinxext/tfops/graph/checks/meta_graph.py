"""What loaders ask of a MetaGraph's saver, collections, init op, assets and signatures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.checks.finding import Finding, Loaders, fault, quoted
from sphinxext.tfops.graph.checks.reach import Inlining, Reach, node_name, startup_runs, upstream
from sphinxext.tfops.graph.loading import Saver
from sphinxext.tfops.graph.model import Loader, Signature
from sphinxext.tfops.graph.ops.loaders import SAVE
from sphinxext.tfops.graph.ops.traits import OVERWRITES, PLACEHOLDER, VARIABLES
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import DType


def check_place(reach: Reach) -> Iterator[Finding]:
    graph = reach.program.graph
    if graph.is_misplaced:
        message = f"The file is named like a SavedModel's, but holds a plain {graph.format}"
        message += "; export a SavedModel, or rename the file and import it as what it is."
        yield fault(frozenset({Loader.PYTHON, Loader.CPP}), "not-a-saved-model", message)


def check_meta_graph(reach: Reach) -> Iterator[Finding]:
    graph, main = reach.program.graph, reach.program.main
    python, cpp = reach.importing & {Loader.PYTHON}, reach.importing & {Loader.CPP}
    if restoring := reach.importing & {Loader.PYTHON, Loader.META_GRAPH}:
        yield from _check_release(graph.tensorflow_version, restoring)
        yield from _check_collections(reach, restoring)
        if saver := graph.loading.saver:
            yield from _check_saver_fields(saver, restoring)
    if cpp:
        yield from _check_startup(reach, python, cpp)
    for signature in graph.signatures.values() if python else ():
        yield from _check_signature(main, signature, python)


def _complaint(main: Body, reference: str, *, tensor: bool = False) -> str:
    """Why the reference names nothing; with `tensor`, a node's name alone is not enough."""
    name, colon, port = reference.partition(":")
    if (wired := main.by_name.get(name)) is None:
        return f"names {quoted(reference)}, which is not in the graph"
    if not colon:
        return f"names the node {quoted(name)}, where a tensor is needed" if tensor else ""
    is_number = port.isascii() and port.isdecimal() and len(port) < 20
    if not is_number or (wired.op and wired.output_slot(int(port)) is None):
        return f"names {quoted(reference)}, but that node has no such output"
    return ""


def _check_release(release: str, loaders: Loaders) -> Iterator[Finding]:
    from packaging.version import InvalidVersion, Version

    try:
        Version(release or "0")
    except InvalidVersion:
        message = f"Python can't parse its 'tensorflow_version', {quoted(release)}; correct it."
        yield fault(loaders, "writer-version", message)


def _check_collections(reach: Reach, loaders: Loaders) -> Iterator[Finding]:
    loading = reach.program.graph.loading
    if loading.has_unbound_inputs:
        message = "The graph is a part of another, with inputs that only an 'input_map' can bind."
        yield fault(loaders, "unbound-inputs", message)
    for key in loading.damaged_collections:
        yield fault(loaders, "collection", f"The collection {quoted(key)} can't be decoded.")
    reported = set()
    for key, name, must_be_tensor, is_global_variable in loading.members:
        must_be_tensor |= is_global_variable and Loader.PYTHON in loaders
        complaint = _complaint(reach.program.main, name, tensor=must_be_tensor)
        if complaint and name not in reported:
            reported.add(name)
            yield fault(loaders, "collection", f"The collection {quoted(key)} {complaint}.")


def _check_saver_fields(saver: Saver, loaders: Loaders) -> Iterator[Finding]:
    fields = {"save_tensor_name": saver.save_tensor, "restore_op_name": saver.restore_op}
    if missing := [quoted(field) for field, value in fields.items() if not value]:
        message = f"The 'saver_def' has no {' and no '.join(missing)}; complete or remove it."
        yield fault(loaders, "saver", message)


def _check_startup(reach: Reach, python: Loaders, cpp: Loaders) -> Iterator[Finding]:
    main, loading = reach.program.main, reach.program.graph.loading
    runs, feeds = [], []
    if saver := loading.saver:
        runs.append(("saver", "The saver's restore op", saver.restore_op))
        feeds.append(("saver", "The saver's file name", saver.filename_tensor))
    if loading.init_ops is not None and len(loading.init_ops) != 1:
        message = f"There must be one init op, but the file names {len(loading.init_ops):,}."
        yield fault(python | cpp, "init-op", message)
    elif loading.init_ops and (loading.init_ops[0] or python):
        runs.append(("init-op", "The init op", loading.init_ops[0]))
    if runs:
        feeds += [("asset", "An asset", name) for name in loading.asset_tensors]
    # A session passes over the port of what it runs, and feeds a node's name as its first output.
    for rule, subject, name in runs:
        step = python | cpp if _complaint(main, re.sub(r":\d+$", "", name)) else python
        if step and (complaint := _complaint(main, name)):
            yield fault(step, rule, f"{subject} {complaint}.")
    for rule, subject, name in feeds:
        if complaint := _complaint(main, name if ":" in name else f"{name}:0"):
            yield fault(python | cpp, rule, f"{subject} {complaint}.")
        elif python and (complaint := _complaint(main, name, tensor=True)):
            yield fault(python, rule, f"{subject} {complaint}.")
        elif (dtype := _dtype(main, name)) not in (None, "string", "string_ref"):
            yield fault(python | cpp, rule, f"{subject} is fed a path, but is of type {dtype}.")
    inlined = Inlining(reach.program)
    for targets, fed in startup_runs(reach.program):
        needed = upstream(main, targets, fed)
        kept = upstream(main, targets, fed, inlined.inputs_for_effects)
        step = python | cpp if _unfed(kept) else python
        if step and (unfed := _unfed(kept) or _unfed(needed)):
            message = f"Loading runs {quoted(targets[0])}, which needs the placeholder {unfed}."
            yield fault(step, "unfed-placeholder", message)
    if saver and (saving := _early_save(main, saver)):
        message = f"The saver's restore op needs {quoted(saving.node.name)}"
        message += ", which saves variables that have no value yet."
        yield fault(python | cpp, "saver", message)


def _early_save(main: Body, saver: Saver) -> Wired | None:
    """A node that the restore op needs, and that saves variables before any has a value."""

    def ops_run_by(wired: Wired) -> set[str]:
        callee = main.program.called_function(wired.node)
        return {node.op for node in callee.nodes} if callee else {wired.node.op}

    fed = [saver.filename_tensor]
    needed = upstream(main, [saver.restore_op], fed)
    saving = next((wired for wired in needed if SAVE in ops_run_by(wired)), None)
    if saving is None:
        return None
    before = {op for it in upstream(main, [saving.node.name], fed) for op in ops_run_by(it)}
    return saving if before & VARIABLES and not before & OVERWRITES else None


def _dtype(main: Body, reference: str) -> DType | None:
    [(name, port)] = main.endpoints(reference)
    return main.by_name[name].output_dtype(port)


def _unfed(needed: Sequence[Wired]) -> str:
    return next((quoted(it.node.name) for it in needed if it.node.op == PLACEHOLDER), "")


def _check_signature(main: Body, signature: Signature, loaders: Loaders) -> Iterator[Finding]:
    subject = f"Signature {quoted(signature.name)}"
    for side, ports in (("input", signature.inputs), ("output", signature.outputs)):
        for port in ports:
            for name in port.tensors or (() if port.kind else ("",)):
                complaint = _complaint(main, name, tensor=side == "input" or bool(port.kind))
                is_fetched = not complaint and side == "output" and ":" in name
                if is_fetched and (dtype := _dtype(main, name)) and dtype.is_ref:
                    complaint = "is a reference to a variable; return an 'Identity' of it"
                if complaint:
                    message = f"{subject}: its {side} {quoted(port.key)} {complaint}."
                    yield fault(loaders, "signature", message)
    fed = [name for port in signature.inputs for name in port.tensors]
    if repeated := [name for name, count in Counter(fed).items() if count > 1]:
        message = f"{subject} has {quoted(repeated[0])} for more than one of its inputs."
        yield fault(loaders, "signature", message)
    fetched = [node_name(name) for port in signature.outputs for name in port.tensors]
    if unfed := _unfed(upstream(main, fetched, fed)):
        message = f"{subject} needs the placeholder {unfed}, which is not among its inputs."
        yield fault(loaders, "signature", message)
