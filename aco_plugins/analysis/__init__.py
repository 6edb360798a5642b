"""Statistics on a table of runs. It knows nothing of ants."""
