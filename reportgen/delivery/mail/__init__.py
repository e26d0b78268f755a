"""Compose a report’s message, and send it over SMTP or save it as a draft."""
