"""Oriented points, Poisson reconstruction and mesh files."""
