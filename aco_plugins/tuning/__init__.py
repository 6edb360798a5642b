"""Tuning by racing: which runs to make next, given those made so far."""
