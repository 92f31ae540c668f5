"""Scripts that `child` runs in a process of their own. Nothing imports them."""
