"""Many games between bots.

A `Plan` fixes every game. Its batches go to supervisors, here or on a cluster. Each has the games
played in a worker process, which it replaces when a bot hangs or kills it.
"""
