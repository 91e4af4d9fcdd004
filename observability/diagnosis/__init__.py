"""Naming the layer that made an answer wrong."""
