"""What can go wrong with a running site, and telling its owner."""
