"""From a folder or a site to the index."""
