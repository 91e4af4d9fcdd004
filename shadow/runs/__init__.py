"""Answering again with the baseline, after the visitor has gone."""
