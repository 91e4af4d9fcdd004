"""Postgres and Redis for owners who bring neither, running only while a command needs them."""
