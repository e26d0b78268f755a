"""Train word vectors, or read them from files."""
