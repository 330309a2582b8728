"""A stand-in for `cloudflared`, with its flags and its metrics. It is a TLS proxy on loopback.

Each start takes a new name under tunnel.test. As at Cloudflare, `CF-Connecting-IP` is replaced by
the visitor's address, and `X-Forwarded-For` begins with whatever the visitor has sent. The folder
in STAND_IN_FOLDER holds the certificate. The stand-in notes each start there, and while that folder
has a file called `offline`, it fails as the real one does with no internet.
"""

import argparse
import asyncio
import json
import os
import secrets
import ssl
import sys
from contextlib import suppress
from pathlib import Path


async def pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()


def rewritten(head, visitor):
    request, *lines = head.decode("latin-1").rstrip().split("\r\n")
    headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
    claimed = [headers["x-forwarded-for"]] if "x-forwarded-for" in headers else []
    headers["x-forwarded-for"] = ",".join([*claimed, visitor])
    headers["x-forwarded-proto"] = "https"
    headers["cf-connecting-ip"] = visitor
    if "upgrade" not in headers:
        headers["connection"] = "close"  # Only a connection's first request is rewritten.
    lines = [request, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode("latin-1")


async def main(options, folder):
    origin_host, origin_port = options.url.removeprefix("http://").split(":")
    asked_if_ready = 0

    async def proxy(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            from_origin, to_origin = await asyncio.open_connection(origin_host, origin_port)
            to_origin.write(rewritten(head, writer.get_extra_info("peername")[0]))
            await asyncio.gather(pipe(reader, to_origin), pipe(from_origin, writer))
        writer.close()

    async def metrics(reader, writer):
        nonlocal asked_if_ready
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
        status, body = "200 OK", json.dumps({"hostname": name})
        if path == b"/ready":
            asked_if_ready += 1
            body = "{}"
            if asked_if_ready < 3:  # The name is known before the tunnel is connected.
                status = "503 Service Unavailable"
        writer.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        writer.close()

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem")
    edge = await asyncio.start_server(proxy, "127.0.0.1", 0, ssl=tls)
    name = f"some-{secrets.token_hex(4)}-words.tunnel.test:{edge.sockets[0].getsockname()[1]}"
    start = {"pid": os.getpid(), "arguments": sys.argv[1:], "variables": list(os.environ)}
    with (folder / "starts.jsonl").open("a") as starts:
        print(json.dumps(start), file=starts)
    print("INF |  https://only-in-the-log.tunnel.test  |", file=sys.stderr, flush=True)
    await asyncio.start_server(metrics, *options.metrics.split(":"))
    await edge.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("command", choices=["tunnel"])
    parser.add_argument("--no-autoupdate", action="store_true", required=True)
    parser.add_argument("--metrics", required=True)
    parser.add_argument("--url", required=True)
    parser.add_argument("--config")
    folder = Path(os.environ["STAND_IN_FOLDER"])
    if (folder / "offline").exists():
        sys.exit("failed to request quick Tunnel: no such host")
    asyncio.run(main(parser.parse_args(), folder))
