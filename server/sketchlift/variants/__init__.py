"""Stage 2: deformation features, the Sketch-VAE, and variants of a drawing."""
