"""All that the code knows of particular ops.

`traits` sorts ops into kinds. `rules` has each op's shape, cost and explanation, by category.
"""
