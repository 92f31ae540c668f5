"""``only`` and ``ifconfig`` blocks. Builders share what was read, so each judges them anew."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from sphinxext.tfops.sphinx.records import Condition


def conditions_of(node: nodes.Node) -> tuple[Condition, ...]:
    """Of the blocks around a node."""
    found = []
    while (node := node.parent) is not None:
        if isinstance(node, addnodes.only) or node.tagname == "ifconfig":
            found.append((node.tagname, node["expr"]))
    return tuple(found)


class Conditions:
    def __init__(self, app: Sphinx) -> None:
        self._app = app
        self._known: dict[Condition, bool] = {}

    def hold(self, conditions: tuple[Condition, ...]) -> bool:
        for condition in conditions:
            if condition not in self._known:
                self._known[condition] = self._evaluate(*condition)
        return all(self._known[condition] for condition in conditions)

    def _evaluate(self, directive: str, expression: str) -> bool:
        app = self._app
        try:
            if directive == "only":
                return app.tags.eval_condition(expression)
            names = {setting.name: setting.value for setting in app.config}
            return bool(
                eval(expression, {**names, **vars(app.config), "builder": app.builder.name})
            )
        except Exception:
            # Sphinx reports it, and then keeps an `only` block but drops an `ifconfig` one.
            return directive == "only"
