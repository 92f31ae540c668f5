"""The settings in ``conf.py``, each declared once."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sphinx.application import Sphinx
from sphinx.config import Config

from sphinxext.tfops.child import LAYOUT_SECONDS, TENSORFLOW_SECONDS
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.options import NUL_MESSAGE, has_nul
from sphinxext.tfops.sphinx.warnings import Cause, warn


class Setting(NamedTuple):
    default: object
    #: Gives the value in the one form that the code uses. Raises InputError.
    parse: Callable[[object], object]
    help: str


def _paths(value: object) -> list[str]:
    entries = value if isinstance(value, list | tuple) else [value] if value else []
    if not all(entry and isinstance(entry, str | os.PathLike) for entry in entries):
        raise InputError('write a list of paths, such as ["my_ops.cc"]')
    return [*map(str, entries)]


def _folder(value: object) -> str | None:
    if value and not isinstance(value, str | os.PathLike):
        raise InputError('write a folder\'s name, such as "ops"')
    return str(value) if value else None


def _release(value: object) -> str | None:
    if not value:
        return None
    from sphinxext.tfops.graph.compat.releases import require_on_record
    from sphinxext.tfops.registry.history import parse_version

    if isinstance(value, float):
        raise InputError("write it as a string: as numbers, 2.1 and 2.10 are equal")
    require_on_record(parse_version(str(value)))
    return str(value)


def _flag(value: object) -> bool:
    if value not in (True, False):
        raise InputError("write True or False")
    return bool(value)


def _seconds(value: object) -> float:
    if not isinstance(value, int | float) or not value > 0:
        raise InputError("write a number of seconds above 0")
    return value


SETTINGS = {
    "tfops_sources": Setting(
        [],
        _paths,
        "Files and folders of op definitions and prose, relative to `conf.py`. "
        "They are read over the bundled registry, and later ones win.",
    ),
    "tfops_reference": Setting(
        None,
        _folder,
        "A folder, relative to the source folder, in which the whole reference is generated.",
    ),
    "tfops_target_version": Setting(
        None,
        _release,
        'A TensorFlow release, such as `"2.10"`. A graph that it can\'t load gets a warning.',
    ),
    "tfops_installed_prose": Setting(
        True,
        _flag,
        "Whether op entries take their prose from an installed TensorFlow, if there is one.",
    ),
    "tfops_tensorflow_timeout": Setting(
        TENSORFLOW_SECONDS, _seconds, "The seconds that `:python:` or `:infer-shapes:` may take."
    ),
    "tfops_diagram_timeout": Setting(
        LAYOUT_SECONDS, _seconds, "The seconds that the layout of one diagram may take."
    ),
}


def add_settings(app: Sphinx) -> None:
    for name, setting in SETTINGS.items():
        types = (float,) if setting.parse is _seconds else ()
        app.add_config_value(name, setting.default, "env", types, setting.help)


def parse_settings(app: Sphinx, config: Config) -> None:
    """A bad value gives way to the default, before Sphinx would warn of its type as well."""
    for name, setting in SETTINGS.items():
        try:
            if has_nul(config[name]):
                raise InputError(f"it {NUL_MESSAGE}")
            config[name] = setting.parse(config[name])
        except InputError as error:
            warn_of_setting(Path(app.confdir), name, str(error))
            config[name] = setting.parse(setting.default)


def warn_of_setting(confdir: Path, name: str, message: str, cause: Cause = Cause.CONFIG) -> None:
    """Warns at the last line of ``conf.py`` that sets it, if one does."""
    conf, location = confdir / "conf.py", None
    with suppress(OSError):
        for number, line in enumerate(conf.read_bytes().splitlines(), 1):
            if line.lstrip().startswith(name.encode()):
                location = f"{conf}:{number}"
    warn(cause, f"{name}: {message}", location)
