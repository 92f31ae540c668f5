"""Scripts that `child` runs in a process of their own. The build never imports them."""
