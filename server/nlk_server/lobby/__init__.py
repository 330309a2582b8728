"""The players, the tables, and the requests that reach them.

This package has no I/O, and the time is an argument.
"""
