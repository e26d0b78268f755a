"""Numerical functions over word vectors, with no plotting and no output files."""
