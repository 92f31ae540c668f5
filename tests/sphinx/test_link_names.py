from layer_graphs import Net


def test_a_nodes_own_name_wins_over_the_short_name_of_a_layer(project):
    net = Net(-1, 4)
    net.op("add", "AddV2", net.weight("step", 1), "step")
    hidden = net.dense("model/first", net.x)
    net.op("model/add", "AddV2", hidden, net.dense("model/second", hidden))
    project.write("g.pbtxt", "\n".join(net.nodes))
    graph = project.directive("tf-graph", "g.pbtxt", name="g", max_nodes=6, no_diagram=True)
    project.page("index", project.role("tfnode", "g:add"), graph)
    build = project.build()
    assert build.warnings == []
    assert build.page().select_one("section > p a")["href"] == "#node-g/add"
    assert build.page().find(id="layer-g/model/add")
