"""Traces and scores for Langfuse: queued with the turn, sent by a worker."""
