"""What can be told of a question from its wording, with no model."""
