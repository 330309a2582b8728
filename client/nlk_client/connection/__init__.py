"""Reaching a host, and staying connected to it."""
