import random
import shutil
import subprocess

import pytest

from sphinxext.tfops.render.markdown import latex_words as words
from sphinxext.tfops.render.markdown.latex import safe_latex

COMMANDS = sorted(words.SYMBOLS | words.SIZES | words.TEXTS | {*words.ARITIES, *words.SPELLINGS})
PIECES = [
    *"xy1 ^_'{}[]()&*",
    *("^", "_", "{", "}", "rate", "max", "rho", "{a_b}", "{ab_cd}", "{}", "\\\\", "\\limits"),
    *("\\sum", "\\left(", "\\right.", "\\sqrt[", "\\hat", "\\mathrm", "\\text", "{\\hat x_1}"),
]


def random_formulas(seed, count):
    rng = random.Random(seed)

    def source(depth):
        parts = []
        for _ in range(rng.randint(1, 5)):
            if depth and rng.random() < 0.25:
                name = rng.choice(sorted(words.ENVIRONMENTS))
                forms = ("{%s}", "\\left[%s\\right|", f"\\begin{{{name}}}%s\\end{{{name}}}")
                parts.append(rng.choice(forms) % source(depth - 1))
            else:
                parts.append(
                    rng.choice(COMMANDS) + " " if rng.random() < 0.3 else rng.choice(PIECES)
                )
        return "".join(parts)

    return sorted({latex for _ in range(count) if (latex := safe_latex(source(3)))})


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        (r"a \lt b", "a < b"),
        (r"\\frac{a}{\\pi}", r"\frac{a}{\pi}"),
        (r"\text{if is_on}", r"\text{if is}\_\text{on}"),
        (r"\mathrm{step_size}", r"\mathrm{step\_size}"),
        ("level_new <- rho", r"\mathit{level}_{\mathit{new}} \leftarrow \rho"),
        ("max{a, 0}", r"\max\{a, 0\}"),
        ("Total Cost", r"\mathit{Total}\; \mathit{Cost}"),
        ("[\N{MINUS SIGN}a, ..., x_[i]]", r"[-a, \ldots, x[i]]"),
        (r"\begin{cases}a&\pi\\\\c&d\end{cases}", r"\begin{cases} a & \pi \\ c & d \end{cases}"),
        (r"a &= b \\ [c]", r"\begin{aligned} a & = b \\ {}[c] \end{aligned}"),
    ],
)
def test_a_formula_is_rewritten_for_both_programs(source, latex):
    assert safe_latex(source) == latex


@pytest.mark.parametrize(
    "source",
    [
        *(rf"\{name}{{x}}" for name in ("input", "write", "def", "href", "require", "csname")),
        *(r"\\input{x}", r"\text{\input x}", "^^5cinput", "a % b", "a $ b", "#1", "é", "a\\"),
        *("{a", "a}", "a^", "a^b^c", "a_b_c", "a^b'", r"\frac{a}", r"\left(a", r"a\right)"),
        *(r"\begin{document}\end{document}", r"\end{cases}", r"\begin{cases}a\end{matrix}"),
        *(r"\begin{cases}a&b&c\end{cases}", r"{a&b}", r"x\limits_a", "", "{" * 500 + "}" * 500),
    ],
)
def test_an_unsafe_or_malformed_formula_is_refused(source):
    assert safe_latex(source) is None


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_takes_every_formula_that_is_accepted(tmp_path):
    every_command = [
        safe_latex(f"{c} (" if c in words.SIZES else f"{c} {{a}}{{b}}") for c in COMMANDS
    ]
    assert all(every_command)
    formulas = every_command + random_formulas(seed=1, count=5000)
    assert len(formulas) > 1000
    body = "\n".join(rf"\setbox0\hbox{{\({latex}\)}}" for latex in formulas)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}"
        r"\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-1000:]
