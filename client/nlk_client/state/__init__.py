"""What a client knows, built up from the host's messages."""
