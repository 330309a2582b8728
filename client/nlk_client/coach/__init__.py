"""Reviews, puzzles, the memory drill and statistics, whichever client shows them."""
