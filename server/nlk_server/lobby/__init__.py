"""The players and the tables, and the requests that reach them. No I/O; the time is an argument."""
