"""An author's code runs as if it had been given no arguments."""

from sphinxext.tfops.cli import main

CODE = """
import argparse
import tensorflow as tf

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=7)
with tf.Graph().as_default() as graph:
    tf.sin(tf.compat.v1.placeholder(tf.float32, [parser.parse_args().width]))
"""


def test_code_that_parses_its_command_line_gets_the_defaults(tf, tmp_path, capsys):
    (script := tmp_path / "model.py").write_text(CODE)
    assert main(["show", "--python", str(script)]) == 0
    assert "float32[7]" in capsys.readouterr().out
