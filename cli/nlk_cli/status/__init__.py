"""`nlk admin status`.

The host reports what it has at hand, so that the question delays no move. The command then asks the
system about the host's child processes, judges all of that, and prints it.
"""
