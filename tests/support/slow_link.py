"""A slow and uneven link to a server on loopback."""

import random
import socket
import socketserver
import time
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit


@contextmanager
def slow_link(address, longest_delay):
    """Yields the same address by way of the link. Each connection has delays of its own."""
    port, delays = urlsplit(address).port, random.Random(0)

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                time.sleep(delays.uniform(0, longest_delay))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def connect(browser, *_):
        with socket.create_connection(("127.0.0.1", port)) as server:
            Thread(target=carry, args=(browser, server), daemon=True).start()
            carry(server, browser)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), connect) as link:
        link.daemon_threads = True
        Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield address.replace(f":{port}/", f":{link.server_address[1]}/")
        finally:
            link.shutdown()
