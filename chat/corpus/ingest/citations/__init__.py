"""Checks the links that would be cited against the site as it is published, and mends those that it can."""
