"""The set covering problem."""
