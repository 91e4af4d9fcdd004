"""The versions of the recipes by which the index is built. Raising one rebuilds what it made.

A test fails when a recipe's output changes and its version does not.
"""

TOKENISING = 3
"""From stored passages to what finds them: terms, the compiled dictionary, and all of `store.derive`."""

READING = 3
"""From a source's files and replies to pages and passages."""
