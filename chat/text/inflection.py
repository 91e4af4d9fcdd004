"""The forms that regular English spelling gives a word."""

import re


def inflections(word: str) -> set[str]:
    """A lower-case word's forms in -s, -ed and -ing. Irregular ones, such as "paid", are not known."""
    if re.search("[^aeiou]y$", word):
        return {word[:-1] + "ies", word[:-1] + "ied", word + "ing"}
    if word.endswith("e"):
        return {word + "s", word + "d", re.sub("(?<![eoy])e$", "", word) + "ing"}
    stems = {word}
    if re.search("(?:[^aeiou]|qu)[aeiou][^aeiouwxy]$", word):
        # One syllable always doubles (plan, planned, but not planed). In longer words the stress decides.
        doubled = word + word[-1]
        stems = {doubled} if len(re.findall("[aeiouy]+", word)) == 1 else {word, doubled}
    plurals = {word + "es"} if re.search("(?:[sxzo]|[cs]h)$", word) else set()
    if not word.endswith("s"):
        plurals.add(word + "s")
    return plurals | {stem + ending for stem in stems for ending in ("ed", "ing")}
