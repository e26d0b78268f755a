"""Text, figures, HTML and PDF, from results alone."""
