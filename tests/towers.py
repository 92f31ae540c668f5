"""A text graph of many dense layers in numbered blocks."""

FLOAT = "{ type: DT_FLOAT }"


def _node(name, op, *inputs, **attrs):
    fields = [f'input: "{one}"' for one in inputs]
    fields += [f'attr {{ key: "{key}" value {value} }}' for key, value in attrs.items()]
    return f'node {{ name: "{name}" op: "{op}" {" ".join(fields)} }}\n'


def _shape(*sizes):
    return f"{{ shape {{ {' '.join(f'dim {{ size: {size} }}' for size in sizes)} }} }}"


def tower(blocks):
    """Each block has the layers "blockN_wide" and "blockN_narrow": 6 nodes and 76 parameters."""
    last = "images"
    text = _node(last, "Placeholder", dtype=FLOAT, shape=_shape(-1, 4))
    for number in range(1, blocks + 1):
        for part, rows, columns in (("wide", 4, 8), ("narrow", 8, 4)):
            scope = f"net/block{number}_{part}"
            for name, sizes in (("kernel", (rows, columns)), ("bias", (columns,))):
                text += _node(f"{scope}/{name}", "VariableV2", dtype=FLOAT, shape=_shape(*sizes))
            text += _node(f"{scope}/MatMul", "MatMul", last, f"{scope}/kernel", T=FLOAT)
            text += _node(f"{scope}/add", "BiasAdd", f"{scope}/MatMul", f"{scope}/bias", T=FLOAT)
            last = f"{scope}/Relu"
            text += _node(last, "Relu", f"{scope}/add", T=FLOAT)
    return text + _node("scores", "Softmax", last, T=FLOAT)
