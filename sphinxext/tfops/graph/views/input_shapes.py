"""What a caller feeds: the shapes that a signature states, and those that the author fixes."""

from collections.abc import Container, Iterator, Sequence

from sphinxext.tfops.errors import ChoiceError, suggestion
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.shapes.call import Misfit
from sphinxext.tfops.graph.shapes.facts import Dims, MisfitError, dims_of, dims_text, same_dims
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views.flow import sources_of
from sphinxext.tfops.graph.views.interface import Interface
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import Shape, and_more, clipped

_MAX_NAMES_IN_A_MESSAGE = 12


def fed_shapes(
    plain: Shapes, interface: Interface, fixed: Sequence[tuple[str, Shape]]
) -> dict[Endpoint, Dims | None]:
    """The inputs of which more, or less, is known than `plain` finds. Raises ChoiceError."""
    main = plain.program.main
    fed: dict[Endpoint, Dims | None] = {}
    for port in interface.inputs or ():
        for endpoint in (main.endpoints(tensor)[0] for tensor in port.tensors):
            wired, own = main.by_name.get(endpoint.node), plain.main.fact(endpoint)
            stated = None if port.kind else dims_of(port.shape)
            if wired and wired.node.op not in traits.PLACEHOLDERS:
                fed[endpoint] = stated
            elif wired and stated is not None and port.shape != own.shape:
                try:
                    fed[endpoint] = same_dims(own.dims, stated)
                except MisfitError:  # The runtime goes by the placeholder.
                    continue
    inputs = _inputs_by_name(plain, interface) if fixed else {}
    named: set[Endpoint] = set()
    for name, shape in fixed:
        if name not in inputs:
            keys = [port.key for port in interface.inputs or ()]
            known = keys or [one for one in inputs if ":" not in one]
            listed = ", ".join(known[:_MAX_NAMES_IN_A_MESSAGE]) or "none"
            listed += and_more(len(known), _MAX_NAMES_IN_A_MESSAGE)
            near = suggestion(name, inputs) or "."
            raise ChoiceError(f"the graph has no input {name!r}{near} Its inputs are: {listed}")
        if (endpoint := inputs[name]) in named:
            raise ChoiceError(f"the input {name!r} is given a shape twice")
        named.add(endpoint)
        stated = fed[endpoint] if endpoint in fed else plain.main.fact(endpoint).dims
        try:
            fed[endpoint] = same_dims(stated, dims_of(shape))
        except MisfitError as misfit:
            raise ChoiceError(
                f"the input {name!r} can't have the shape {shape}: "
                f"the file gives it {dims_text(stated)}, and {misfit}"
            ) from None
    return fed


def _inputs_by_name(plain: Shapes, interface: Interface) -> dict[str, Endpoint]:
    main, sources = plain.program.main, sources_of(plain.program)
    names: dict[str, Endpoint] = {}
    for wired in filter(sources.__contains__, main.nodes):
        name = wired.node.name
        names[name] = Endpoint(name, 0)
        ports = range(min(max(wired.output_count, 1), 1000))
        names.update((f"{name}:{port}", Endpoint(name, port)) for port in ports)
    for port in interface.inputs or ():
        for tensor in port.tensors:
            names[tensor] = names[tensor.removesuffix(":0")] = main.endpoints(tensor)[0]
    for port in interface.inputs or ():
        if len(port.tensors) == 1:
            names[port.key] = names[port.tensors[0]]
    return names


def require_fit(
    plain: Shapes, fixed: Shapes, given: Sequence[tuple[str, Shape]], needed: Container[Wired]
) -> None:
    """Raises ChoiceError where the author's shapes suit the inputs, but not what follows."""
    if found := new_misfit(plain, fixed, needed):
        name, misfit = found
        shapes = ", ".join(f"{key} {shape}" for key, shape in given)
        raise ChoiceError(
            f"the graph can't take {shapes}. At {clipped(name, 100)!r}: {misfit.message}"
        )


def new_misfit(
    plain: Shapes, fixed: Shapes, needed: Container[Wired] | None
) -> tuple[str, Misfit] | None:
    """The first node or argument, on the way to the outputs, that fits only `plain`'s inputs."""
    known = {place for place, _ in _misfits(plain, None)}
    found = ((place[1], misfit) for place, misfit in _misfits(fixed, needed) if place not in known)
    return next(found, None)


def _misfits(
    shapes: Shapes, needed: Container[Wired] | None
) -> Iterator[tuple[tuple[Body, str], Misfit]]:
    for call in shapes.reached(shapes.main, untaken=needed is None, through=needed):
        for name, misfit in call.misfit_arguments.items():
            yield (call.body, name), misfit
        for wired, misfit in call.misfits.items():
            if needed is None or (wired in needed and wired.node.name not in call.untaken):
                yield (call.body, wired.node.name), misfit
