"""A script that sets an entrant's limits, and then becomes the entrant.

Its arguments are the most bytes of memory, the most threads, the most bytes of a file, a socket's
descriptor and the command. Any of the numbers may be 0, for none. It runs before every entrant, so
it imports little.

A sandbox has a network of its own. So this script listens there, and hands the listening socket out
through the one that it was given. The worker then accepts the entrant's connection on that.
"""

import os
import sys

SANDBOX_PORT = 7000


def _main() -> None:
    if sys.platform == "win32":
        raise SystemExit("Windows has no such limits.")
    import resource

    memory, threads, file_size, descriptor = map(int, sys.argv[1:5])
    if descriptor:
        import socket

        listener = socket.create_server(("127.0.0.1", SANDBOX_PORT))
        with listener, socket.socket(fileno=descriptor) as worker:
            socket.send_fds(worker, [b"."], [listener.fileno()])
    kinds = (resource.RLIMIT_DATA, resource.RLIMIT_NPROC, resource.RLIMIT_FSIZE)
    for kind, most in zip(kinds, (memory, threads, file_size), strict=True):
        _, present = resource.getrlimit(kind)
        if most and (present == resource.RLIM_INFINITY or most < present):
            resource.setrlimit(kind, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.execv(sys.argv[5], sys.argv[5:])


if __name__ == "__main__":
    _main()
