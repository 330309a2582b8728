"""Running the bots that people write."""
