"""An owner's engine whose module cannot be imported."""

raise KeyError("A_MISSING_VARIABLE")
