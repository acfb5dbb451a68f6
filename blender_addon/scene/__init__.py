"""The objects that Sketchlift makes, and their links to the drawings."""
