"""Frames, volumes, image planes and the rasteriser, with no knowledge of sketches."""
