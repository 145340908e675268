"""Small things that carry text, to scatter over a background."""
