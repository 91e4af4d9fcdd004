"""Doubtful turns, grouped by meaning, until the owner dismisses them or they are answered."""
