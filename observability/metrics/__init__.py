"""What Prometheus scrapes. It is all read from Postgres, so every web process gives the same figures."""
