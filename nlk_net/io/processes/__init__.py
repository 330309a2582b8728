"""Child processes: starting them, talking to them, noticing their failure, and ending them.

Every child is the root of a *tree*, which also holds whatever that child starts. A tree ends as a
whole, either when the parent ends it or when the parent dies. This needs no help from the child,
so it also works for somebody else's program, and for a child that is stopped or stuck in C code.

A child that runs one of our own modules also exchanges *messages* with its parent. A message is
any bytes, and travels over the child's standard input or output. A parent that waits for a message
says how long it will wait. If the child dies first, the parent gets `ChildDied`, and if the time
runs out it gets `ChildHung`. The tree has been ended by then. What happens next is up to the
caller, which may start another child, give up a move or record a forfeit.

    tree.py          how each system keeps a tree together and ends it
    messages.py      the format of a message, the failures, and the child's end of the pipes
    blocking.py      the parent's end, for callers that block
    asynchronous.py  the parent's end, for trio, and a `Worker` that calls functions in a child
    calls.py         the program that a `Worker` runs

This module imports none of them, because a child should start quickly and trio is slow to import.
"""
