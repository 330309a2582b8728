"""Sockets: listening, reading frames, and sending what has been committed."""
