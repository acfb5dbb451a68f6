"""Building and installing the Blender extension."""
