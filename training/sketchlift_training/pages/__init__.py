"""Made pages for the page network: figures, the paper that they are on, and the clutter around them."""
