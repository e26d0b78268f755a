"""Find, read and tokenise text."""
