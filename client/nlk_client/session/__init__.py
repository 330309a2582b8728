"""A person's time at a host, whichever client shows it."""
