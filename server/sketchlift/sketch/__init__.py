"""Files and strokes in, one normalised Sketch out."""
