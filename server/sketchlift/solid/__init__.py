"""The maps made one solid: its layers, its symmetry, the side drawing, and its maps from all around."""
