"""Stored answers, and when one may be served again."""
