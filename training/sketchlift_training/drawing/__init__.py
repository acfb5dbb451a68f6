"""Shapes to drawings, and to the maps that the network should give for them."""
