"""Finished games on disk."""
