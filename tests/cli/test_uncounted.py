"""What `tfops show` says when the multiply-adds have no total."""

from layer_graphs import Net

from sphinxext.tfops.cli import main


def complaint(net, tmp_path, capsys, *options):
    (tmp_path / "g.pbtxt").write_text("\n".join(net.nodes))
    assert main(["show", str(tmp_path / "g.pbtxt"), *options]) == 0
    return capsys.readouterr().err


def test_it_names_the_inputs_whose_sizes_are_open(tmp_path, capsys):
    net = Net(-1, -1, -1, 4)
    net.conv("conv", net.x)
    assert "--input-shapes 'x=?x?x?x4'" in complaint(net, tmp_path, capsys)
    assert complaint(net, tmp_path, capsys, "--input-shapes", "x=1x8x8x4") == ""


def test_with_none_open_it_names_the_node(tmp_path, capsys):
    net = Net(1, 4)
    places = net.op("places", "Where", net.x)
    rows = net.node("rows", "GatherV2", net.x, places, places, Tparams="{ type: DT_FLOAT }")
    net.dense("head", rows)
    assert "those of MatMul 'head/MatMul'" in complaint(net, tmp_path, capsys)
