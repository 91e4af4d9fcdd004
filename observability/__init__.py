"""Why an answer came out as it did: the console, replay, diagnosis, feedback and Langfuse."""
