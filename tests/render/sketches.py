"""Small graphs for the diagram's tests, and ways to read a drawn one."""

from projects import text_of

from sphinxext.tfops.proto.text import parse_text

INPUT = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }'


class Wiring:
    """A graph that starts with the input x."""

    def __init__(self):
        self.graph_def = parse_text(INPUT, "GraphDef")

    def add(self, op, *inputs, name=""):
        name = name or f"n{len(self.graph_def.node)}"
        node = self.graph_def.node.add(name=name, op=op, input=inputs)
        node.attr["dtype" if op == "Placeholder" else "T"].type = 1
        if op == "AddN":
            node.attr["N"].i = len(inputs)
        return name

    def weight(self, name, *dims):
        node = self.graph_def.node.add(name=name, op="VariableV2")
        node.attr["dtype"].type = 1
        for size in dims:
            node.attr["shape"].shape.dim.add(size=size)
        return name

    def dense(self, scope, source, kernel=""):
        kernel = kernel or self.weight(f"{scope}/kernel", 4, 4)
        product = self.add("MatMul", source, kernel, name=f"{scope}/MatMul")
        return self.add("Relu", product, name=f"{scope}/Relu")

    def save(self, project, name="g.pb"):
        return project.write(name, self.graph_def.SerializeToString())


def towers(count, height):
    """Scopes side by side, each a chain of layers."""
    graph, ends = Wiring(), []
    for tower in range(count):
        end = "x"
        for floor in range(height):
            end = graph.dense(f"tower{tower}/floor{floor}", end)
        ends.append(end)
    graph.add("AddN", *ends, name="sum")
    return graph


def boxes(page):
    return [text_of(box.title) for box in page.select(".tf-box")]
