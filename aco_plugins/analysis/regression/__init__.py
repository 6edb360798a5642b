"""The factorial method: a linear model of a response, and what follows from it."""
