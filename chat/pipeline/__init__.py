"""From a question to an accepted answer. No ORM, HTTP or tracing code lives in a stage."""
