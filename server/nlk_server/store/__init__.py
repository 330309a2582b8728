"""Keeping players and tables on disk, so that a host that is killed can go on."""
