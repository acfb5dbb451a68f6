"""Stage 1: the parts of a drawing, its units and knots, and the template that they form."""
