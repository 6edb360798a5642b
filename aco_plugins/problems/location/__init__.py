"""Facility location: p-median, p-center and fixed charge."""
