"""With this folder on PYTHONPATH, every name under .test leads to loopback, with no lookup."""

import socket

_getaddrinfo = socket.getaddrinfo


def getaddrinfo(host, *arguments, **options):
    name = host.decode() if isinstance(host, bytes) else host
    return _getaddrinfo(
        "127.0.0.1" if name and name.endswith(".test") else host, *arguments, **options
    )


socket.getaddrinfo = getaddrinfo
