"""One table: its seats, its clock and its games. It has no I/O, and the time is an argument."""
