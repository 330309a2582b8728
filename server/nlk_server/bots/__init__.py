"""The processes in which hard bots search."""
