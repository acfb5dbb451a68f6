"""Shapes to learn from, in the object frame."""
