"""The host's sockets: reading frames from them, and sending what has been committed."""
