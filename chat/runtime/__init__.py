"""What everything in a turn runs on: one event loop and one pool of connections."""
