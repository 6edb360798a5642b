"""Figures ready for a paper, from kinds that any study can declare."""
