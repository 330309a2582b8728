"""The processes in which hard and expert bots search."""
