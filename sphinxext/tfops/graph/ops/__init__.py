"""All that the code knows of particular ops.

`rules` has each op's shape, cost and explanation, by category. A rule reads its node through
`operands`, is registered in `table`, and may use `helpers`. `families` serves the ops that have no
written shape rule, and `explain` says what holds for any op. `traits` sorts ops into kinds.
"""
