"""What visitors asked and the site could not answer, by topic."""
