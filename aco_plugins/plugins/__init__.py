"""Finds the installed plugins, and matches settings to them."""
