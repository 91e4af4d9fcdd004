"""Running a logged turn again: exactly as it was, or with an input changed."""
