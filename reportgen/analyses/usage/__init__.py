"""Compare the usage of words between corpora, and select concordance lines."""
