"""The colony loop and the contracts that plugins fill. It knows no problem."""
