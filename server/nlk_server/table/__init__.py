"""One table: its seats, its clock and its game. No I/O; the time is an argument."""
