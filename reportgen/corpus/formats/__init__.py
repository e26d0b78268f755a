"""One reader for each format. Each returns plain text, with a blank line between paragraphs."""
