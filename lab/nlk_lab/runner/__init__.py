"""Playing games between bots, for the arena, comparisons and tournaments.

A `Plan` says who plays and how. Batches of `Fixture`s go to worker processes, on this machine or on
a cluster. A worker runs the rules and the house bots, and gives every other entrant a process of
its own.
"""
