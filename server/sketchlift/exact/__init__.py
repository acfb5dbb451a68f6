"""Extrusions, lathes and sweeps, proposed by the soft solid and held to the ink."""
