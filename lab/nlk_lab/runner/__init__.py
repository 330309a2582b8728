"""Plays games between bots, for the arena, comparisons and tournaments.

A `Plan` says who plays and how. Batches of `Fixture`s go to worker processes, here or on a cluster.
A worker holds the rules and the house bots, and gives every other entrant a process of its own.
"""
