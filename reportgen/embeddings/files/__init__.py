"""Resolve, read and write files of word vectors and of their counts."""
