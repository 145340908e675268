"""From a picture of any size to boxes: which scales to look at, and how to combine them."""
