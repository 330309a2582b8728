"""What a player reads, shared by both clients."""
