"""A turn, from its admission to its log: quota, history, the run and the store."""
