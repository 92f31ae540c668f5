"""The settings in ``conf.py``, each declared once."""

from pathlib import Path
from typing import NamedTuple


class Setting(NamedTuple):
    default: object
    types: tuple[type, ...]
    help: str


SETTINGS = {
    "tfops_sources": Setting(
        (),
        (list, tuple, str),
        "Files and folders of op definitions and prose, relative to `conf.py`. "
        "They are read over the bundled registry, and later ones win.",
    ),
    "tfops_reference": Setting(
        None,
        (str, type(Path()), type(None)),
        "A folder, relative to the source folder, in which the whole reference is generated.",
    ),
    "tfops_target_version": Setting(
        None,
        (str, int, float, type(None)),
        'A TensorFlow release, such as `"2.10"`. A graph that it can\'t load gets a warning.',
    ),
    "tfops_installed_prose": Setting(
        True,
        (bool,),
        "Whether op entries take their prose from an installed TensorFlow, if there is one.",
    ),
    "tfops_tensorflow_timeout": Setting(
        300, (int, float), "The seconds that `:python:` or `:infer-shapes:` may take."
    ),
    "tfops_diagram_timeout": Setting(
        20, (int, float), "The seconds that the layout of one diagram may take."
    ),
}
