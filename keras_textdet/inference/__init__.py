"""From a picture of any size to boxes: which passes to run, and how to combine them."""
