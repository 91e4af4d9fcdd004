"""From a wrong answer to a lasting fix: remedies are tried, backtested, saved, and checked from then on."""
