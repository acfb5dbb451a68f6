"""Making the server's environment. Blender's Python runs this as a program, on the standard library alone."""
