"""What goes on after a button is pressed, in steps short enough that Blender never stalls."""
