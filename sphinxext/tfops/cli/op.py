"""``tfops op``."""

from argparse import Namespace

from sphinxext.tfops.cli.common import OK, CommandError, Result, read_registry, web_links
from sphinxext.tfops.errors import op_suggestion
from sphinxext.tfops.registry.sources.installed import installed_prose
from sphinxext.tfops.render.content import Line
from sphinxext.tfops.render.op.entry import render_op
from sphinxext.tfops.render.writers.terminal import terminal_text


def run(arguments: Namespace) -> Result:
    registry = read_registry(arguments.source, [installed_prose(None)])
    name = arguments.name.removeprefix("tf.").removeprefix("raw_ops.")
    if name not in registry:
        remedy = op_suggestion(arguments.name, registry.names) or "; for a custom op, give --source"
        raise CommandError(f"unknown op {arguments.name!r}{remedy}")
    return terminal_text([Line([name]), *render_op(name, registry, web_links(registry), "")]), OK
