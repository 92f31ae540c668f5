"""The directives. They record what a page asks for; its content is made when it is written."""
