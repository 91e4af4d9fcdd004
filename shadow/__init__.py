"""Comparing configurations: shadow runs, datasets, scoring and verdicts."""
