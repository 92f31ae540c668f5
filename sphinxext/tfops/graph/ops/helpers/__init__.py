"""What several files of `rules` share. Nothing here registers a rule."""
