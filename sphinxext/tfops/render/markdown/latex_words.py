"""The only LaTeX that a formula may hold. It is written as MathML, or set by pdflatex."""


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


FUNCTIONS = _commands(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh"""
)
#: What \limits may follow.
OPERATORS = FUNCTIONS | _commands("sum prod coprod int oint bigcup bigcap bigoplus bigotimes")
#: What \left, \right and \big may precede.
DELIMITERS = frozenset("()[]|/.") | _commands(
    "{ } | langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert rVert"
)
LETTERS = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda
    Xi Pi Sigma Upsilon Phi Psi Omega ell hbar Re Im"""
)
_SIGNS = _commands(
    """cdot times div pm mp ast star circ bullet odot oplus ominus otimes oslash cap cup setminus
    wedge vee land lor neg lnot le leq ge geq ne neq ll gg approx sim simeq cong equiv propto in
    notin ni subset subseteq supset supseteq mid parallel perp to gets leftarrow rightarrow
    leftrightarrow Leftarrow Rightarrow Leftrightarrow mapsto implies iff infty partial nabla forall
    exists emptyset top bot dagger prime angle ldots cdots vdots ddots dots colon bmod backslash
    quad qquad displaystyle textstyle , ; : ! _ % # &"""
)
SYMBOLS = OPERATORS | DELIMITERS | LETTERS | _SIGNS | frozenset("+-*=<>,;:!?~") | {"\\ "}
SIZES = _commands("big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr")
ACCENTS = _commands("hat bar tilde vec dot ddot check widehat widetilde")
#: Commands whose argument is a name, in which an underscore is no subscript.
NAME_FONTS = _commands("mathrm mathit mathtt mathsf operatorname")
TEXTS = _commands("text textrm textit textbf texttt mbox")
#: The number of arguments that each command takes.
ARITIES = {
    **dict.fromkeys(ACCENTS | NAME_FONTS, 1),
    **dict.fromkeys(_commands("mathbb mathbf mathcal boldsymbol overline underline sqrt pmod"), 1),
    **dict.fromkeys(_commands("frac dfrac tfrac binom overset underset"), 2),
}
#: The most columns that each environment takes.
ENVIRONMENTS = {
    "cases": 2,
    "gathered": 1,
    **dict.fromkeys(("aligned", "matrix", "pmatrix", "bmatrix", "vmatrix", "Vmatrix"), 10),
}
#: Other ways to write the above, which the MathML converter or pdflatex lacks or sets badly.
SPELLINGS = {
    "\\lt": "<",
    "\\gt": ">",
    "<-": "\\leftarrow",
    "->": "\\to",
    "<=": "\\le",
    ">=": "\\ge",
    "!=": "\\ne",
    "...": "\\ldots",
    "\N{MINUS SIGN}": "-",
    "×": "\\times",
    "·": "\\cdot",
    "≤": "\\le",
    "≥": "\\ge",
    "∞": "\\infty",
}
