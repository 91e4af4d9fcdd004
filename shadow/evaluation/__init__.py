"""Scoring a fixed dataset, and telling whether a change made it better or worse."""
