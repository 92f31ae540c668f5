"""``tfops op``."""

from argparse import Namespace

from sphinxext.tfops.cli.common import OK, CommandError, Result, read_registry, web_links
from sphinxext.tfops.errors import op_suggestion
from sphinxext.tfops.registry.lookup import asked_name, ops_named
from sphinxext.tfops.registry.sources.installed import installed_prose
from sphinxext.tfops.render.content import Line
from sphinxext.tfops.render.op.entry import render_op
from sphinxext.tfops.render.writers.terminal import terminal_text


def run(arguments: Namespace) -> Result:
    registry = read_registry(arguments.source, [installed_prose(None)])
    asked = asked_name(arguments.name)
    found = ops_named(arguments.name, registry.names)
    if not found:
        remedy = op_suggestion(asked, registry.names) or "; for a custom op, give --source"
        raise CommandError(f"unknown op {asked!r}{remedy}")
    name, *others = found
    content = [Line([name]), *render_op(name, registry, web_links(registry), "")]
    if others and asked != name:
        content.append(Line([f"The name {asked} also fits: {', '.join(others)}."]))
    return terminal_text(content), OK
