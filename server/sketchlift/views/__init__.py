"""Stage 3: the depth, normal and mask maps of the drawn view."""
