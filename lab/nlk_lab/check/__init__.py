"""Checking a client: it plays at a real host, through a relay that makes life hard for it."""
