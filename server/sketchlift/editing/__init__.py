"""Add, cut and reshape: a drawing changes a closed mesh near its strokes, and nowhere else."""
