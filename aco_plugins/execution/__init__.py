"""Carries out recipes: makes their instances, runs them and stores the results."""
