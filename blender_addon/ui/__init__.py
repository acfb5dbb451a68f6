"""Buttons, panels and menus."""
