"""Mesh files that people bring to be edited. Each is written again in its own format, with all else that it holds."""
