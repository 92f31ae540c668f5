"""A graph's content as one HTML file that needs no other."""

from collections.abc import Iterable
from html import escape

from sphinxext.tfops.render import SCRIPTS, STATIC, STYLE_SHEET
from sphinxext.tfops.render.content import Code, Content
from sphinxext.tfops.render.escaping import visible, visible_lines
from sphinxext.tfops.render.writers.html import Delegated, HtmlWriter

GENERATOR = '<meta name="generator" content="sphinxext-tfops">'
_THEME = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 1rem; }
h1 { overflow-wrap: anywhere; }
pre { background: var(--tf-shade); overflow-x: auto; padding: 0.6em 0.8em; }
a { color: light-dark(#0b57d0, #8ab4f8); }
"""


def standalone_page(title: str, contents: Iterable[Content]) -> str:
    body: list[str] = []

    def as_text(content: Delegated) -> None:
        if isinstance(content, Code):  # Only a Sphinx page has authored content.
            body.append(f"<pre>{escape(visible_lines(content.text))}</pre>\n")

    HtmlWriter(body, as_text, []).blocks(contents)
    style = (STATIC / STYLE_SHEET).read_text("utf-8")
    script = "".join((STATIC / name).read_text("utf-8") for name in SCRIPTS)
    heading = escape(visible(title))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading}</title>
<style>{_THEME}{style}</style>
</head>
<body>
<main>
<h1>{heading}</h1>
{"".join(body)}
</main>
<script>{script}</script>
</body>
</html>
"""
