"""Seeded damage to the nodes of a GraphDef, for the analyses that must survive any graph."""

from copy import deepcopy

from sphinxext.tfops.registry import bundled

ODD_NUMBERS = (0, -1, -7, 1, 3, 2**31, 2**62)


def damaged(sound, random):
    """A copy with one to four faults."""
    graph_def = deepcopy(sound)
    bodies = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
    for _ in range(random.randint(1, 4)):
        nodes = random.choices(bodies, [*map(len, bodies)])[0]
        _damage(random.choice(nodes), random.choice(nodes), random)
    return graph_def


def _damage(node, other, random):
    def key_of(one):
        return random.choice(sorted(one.attr) or ["T"])

    match random.randrange(11):
        case 0:
            node.op = other.op
        case 1:
            node.op = random.choice([*bundled.names()])
        case 2:
            node.name = other.name
        case 3:
            del node.input[random.randrange(-1, 3) :]
        case 4:
            node.input[:] = [*other.input, *node.input]
        case 5:
            node.input[:1] = other.input[:1]
        case 6:
            node.attr.pop(key_of(node), None)
        case 7:
            node.attr[key_of(node)].Clear()
        case 8:
            node.attr[key_of(node)].CopyFrom(other.attr[key_of(other)])
        case 9:
            node.attr[key_of(node)].list.i[:] = random.choices(ODD_NUMBERS, k=random.randrange(6))
        case 10:
            node.attr[key_of(node)].i = random.choice(ODD_NUMBERS)
