"""Deliver a report: its directory, the static site and mail."""
