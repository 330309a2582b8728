"""What a bot needs to connect to a host and play there."""
