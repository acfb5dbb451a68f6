"""Stage 3: depth, normal and mask maps for the drawn view and the views around it."""
