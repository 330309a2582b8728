"""What a client knows, folded from the host's messages."""
