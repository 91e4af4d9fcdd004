"""What is stored so that pages can be found: passages, postings and vectors."""
