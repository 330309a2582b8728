"""All that a player reads and types, shared by the clients."""
