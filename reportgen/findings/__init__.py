"""The published claims, and their tests against the measures."""
