"""Things that look like text and are not."""
