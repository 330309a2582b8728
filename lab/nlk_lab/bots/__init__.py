"""Loading a bot from the name of a level or from a Python file."""
