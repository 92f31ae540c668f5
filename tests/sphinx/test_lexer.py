from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Keyword, Number, String, Text

from sphinxext.tfops.sphinx.lexer import ExampleLexer


def tokens(code):
    return [(kind, text) for _, kind, text in ExampleLexer().get_tokens_unprocessed(code)]


def test_it_tells_literals_keywords_and_comments():
    code = 'tf.f(x2, lambda_=1e-3, s=b"a\\"#", on=True)  # "why"\nformat'
    assert [token for token in tokens(code) if token[0] is not Text] == [
        (Number, "1e-3"),
        (String, 'b"a\\"#"'),
        (Keyword, "True"),
        (Comment.Single, '# "why"'),
    ]


@settings(max_examples=200)
@given(st.text("ifb r1e.-'\"\\#\né(", max_size=30))
def test_it_loses_no_text(code):
    assert "".join(text for _, text in tokens(code)) == code
