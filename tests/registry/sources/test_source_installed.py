import subprocess
import sys

import pytest

from sphinxext.tfops import child
from sphinxext.tfops.cache import fingerprint
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.sources import installed

MODULE = '''
def knead(dough, axis, lambda_, name=None):
  r"""Folds along `axis`.

  Args:
    This heading is the description's own.

  Args:
    dough: A `Tensor`. Must be one of the following types: `half`, `float32`.
      What is folded,
      in one piece.
    axis: A `Tensor` of type `int32`. Defaults to the last one.
    lambda_: An optional `float`. Defaults to `0.5`. How hard to press.
    name: A name for the operation (optional).

  Returns:
    A tuple of `Tensor` objects (folded, rest).

    folded: A `Tensor`. Has the same type as `dough`. The result.
    rest: A `Tensor` of type `int32`.
  """
  _, _, _op, _outputs = _op_def_library._apply_op_helper(
        "Knead", dough=dough, fold_dim=axis,
                 lambda_=lambda_, name=name)

def rest(name=None):
  r"""TODO: add doc.

  Args:
    name: A name for the operation (optional).

  Returns:
    The created Operation.
  """
  _, _, _op, _outputs = _op_def_library._apply_op_helper(
        "Rest", name=name)
'''


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "tensorflow"
    (folder / "ops").mkdir(parents=True)
    (folder / "__init__.py").write_text("raise SystemExit")
    (folder / "ops" / "gen_bakery_ops.py").write_text(MODULE)
    monkeypatch.setattr(child, "tensorflow_folder", lambda: folder)
    return folder


def test_generated_sentences_go_and_registry_names_return(package):
    assert installed.installed_prose(None).prose == {
        "Knead": Prose(
            "TensorFlow's Python wrappers (Apache-2.0)",
            "Folds along `fold_dim`.",
            "Args:\n  This heading is the description's own.",
            {"dough": "What is folded,\nin one piece.", "fold_dim": "Defaults to the last one."},
            {"folded": "The result."},
            {"lambda": "How hard to press."},
        )
    }


def test_the_cache_lasts_until_the_next_installation(package, tmp_path):
    before = fingerprint(child.tensorflow_files())
    assert installed.installed_prose(tmp_path / "cache").prose
    (package / "ops" / "gen_bakery_ops.py").unlink()
    assert installed.installed_prose(tmp_path / "cache").prose
    (package / "__init__.py").write_text("# Another release.")
    assert fingerprint(child.tensorflow_files()) != before
    assert not installed.installed_prose(tmp_path / "cache").prose


def test_without_tensorflow_there_is_nothing(monkeypatch):
    monkeypatch.setattr(child, "tensorflow_folder", lambda: None)
    assert installed.installed_prose(None) == Source()
    assert child.tensorflow_files() == []


def test_the_real_wrappers_use_only_the_registrys_names(tf):
    prose = installed.installed_prose(None).prose
    assert prose["Sum"].origin == f"TensorFlow {tf.__version__}'s Python wrappers (Apache-2.0)"
    assert sum(bool(words.summary) for words in prose.values()) > 1300
    for name, words in prose.items():
        if op := bundled.op(name):
            assert words.inputs.keys() <= {arg.name for arg in op.inputs}
            assert words.outputs.keys() <= {arg.name for arg in op.outputs}
            assert words.attrs.keys() <= op.attrs.keys()
        assert "TODO: add doc" not in words.summary


def test_tensorflow_is_not_imported(package):
    code = (
        f"import sys; sys.path.insert(0, {str(package.parent)!r});"
        "from sphinxext.tfops.registry.sources.installed import installed_prose;"
        "print([*installed_prose(None).prose], 'tensorflow' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "['Knead'] False\n"
