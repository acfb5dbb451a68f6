"""Layers that the networks share, the device that they run on, and their weights."""
