"""A text graph of many dense layers in numbered blocks."""

from analysed import node, placeholder, sizes

FLOAT = "type: DT_FLOAT"


def tower(blocks):
    """Each block has the layers "blockN_wide" and "blockN_narrow": 6 nodes and 76 parameters."""
    last = "images"
    text = placeholder(last, -1, 4)
    for number in range(1, blocks + 1):
        for part, rows, columns in (("wide", 4, 8), ("narrow", 8, 4)):
            scope = f"net/block{number}_{part}"
            for name, dims in (("kernel", sizes(rows, columns)), ("bias", sizes(columns))):
                text += node(
                    f"{scope}/{name}", "VariableV2", dtype=FLOAT, shape=f"shape {{ {dims} }}"
                )
            text += node(f"{scope}/MatMul", "MatMul", last, f"{scope}/kernel", T=FLOAT)
            text += node(f"{scope}/add", "BiasAdd", f"{scope}/MatMul", f"{scope}/bias", T=FLOAT)
            last = f"{scope}/Relu"
            text += node(last, "Relu", f"{scope}/add", T=FLOAT)
    return text + node("scores", "Softmax", last, T=FLOAT)
